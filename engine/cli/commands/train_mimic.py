from pathlib import Path
from typing import Annotated, Any

from typer import Option

from engine.cli.learning import Paths, read_skipping, resumable
from engine.cli.playing import Workers, say
from engine.errors import EngineError
from engine.mimic.names import DEFAULT_MODEL


def command(
    paths: Paths,
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    base: Annotated[
        str | None,
        Option(
            "--from",
            metavar="MODEL",
            help=f"Fine-tune this file, or a shipped model: {DEFAULT_MODEL}.",
        ),
    ] = None,
    everyone: Annotated[
        bool, Option("--everyone", help="With --from, hold nobody out to measure the change.")
    ] = False,
    times: Annotated[
        bool, Option("--times", help="Learn thinking times instead of moves.")
    ] = False,
    epochs: Annotated[int, Option(min=1, help="Passes over the moves.")] = 1,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same file.")] = 0,
    workers: Workers = None,
) -> None:
    """Learn a model for the mimic from people's games, or fine-tune one on your own people."""
    if times and base:
        raise EngineError("--from fine-tunes moves; thinking times are learned from nothing")
    if everyone and not base:
        raise EngineError("--everyone goes with --from")

    from engine.mimic.timing_training import train_timing
    from engine.mimic.training import fine_tune, train_mimic

    records, sources = read_skipping(paths), [path.name for path in paths]
    about: dict[str, Any]
    with resumable("Training") as advance:
        if times:
            about = {"training": train_timing(records, out, seed, advance, sources)}
        elif base:
            tuned = fine_tune(records, out, base, seed, advance, sources, epochs, workers, everyone)
            about = tuned.metadata
        else:
            about = train_mimic(records, out, seed, epochs, advance, sources, workers).metadata
    say("Learned from {moves:,} moves of {players:,} players.".format(**about["training"]))
    if about.get("validation", {}).get("moves"):
        before, after = about["curve"]
        say(
            f"It matches {after['matched']:.1%} of {after['moves']:,} moves of people who were "
            f"held out; {before['matched']:.1%} before."
        )
    print(out)
