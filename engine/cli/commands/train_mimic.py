from pathlib import Path
from typing import Annotated

from typer import Option

from engine.cli.learning import Paths, read_skipping, resumable
from engine.cli.playing import Workers, say


def command(
    paths: Paths,
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    times: Annotated[
        bool, Option("--times", help="Learn thinking times instead of moves.")
    ] = False,
    epochs: Annotated[int, Option(min=1, help="Passes over the moves.")] = 1,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same file.")] = 0,
    workers: Workers = None,
) -> None:
    """Learn the mimic's model from the games of people of all ratings."""
    from engine.mimic.timing_training import train_timing
    from engine.mimic.training import train_mimic

    records, sources = read_skipping(paths), [path.name for path in paths]
    with resumable("Training") as advance:
        if times:
            used = train_timing(records, out, seed, advance, sources)
        else:
            used = train_mimic(records, out, seed, epochs, advance, sources, workers).metadata[
                "training"
            ]
    say(f"Learned from {used['moves']:,} moves of {used['players']:,} players.")
    print(out)
