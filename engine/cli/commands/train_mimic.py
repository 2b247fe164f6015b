from pathlib import Path
from typing import Annotated

from typer import Option

from engine.cli.learning import Paths, read_skipping, resumable
from engine.cli.playing import Workers, say


def command(
    paths: Paths,
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    epochs: Annotated[int, Option(min=1, help="Passes over the moves.")] = 1,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same file.")] = 0,
    workers: Workers = None,
) -> None:
    """Learn the mimic's model from the games of people of all ratings."""
    from engine.mimic.training import train_mimic

    sources = [path.name for path in paths]
    with resumable("Training") as advance:
        model = train_mimic(read_skipping(paths), out, seed, epochs, advance, sources, workers)
    used = model.metadata["training"]
    say(f"Learned from {used['moves']:,} moves of {used['players']:,} players.")
    print(out)
