from pathlib import Path
from typing import Annotated

from typer import Option

from engine.cli.learning import Paths, parse_band, read_skipping, resumable
from engine.cli.playing import Scheduler, Workers, say
from engine.learning.settings import TrainingSettings

_DEFAULT = TrainingSettings()


def command(
    paths: Paths,
    out: Annotated[Path, Option(metavar="FILE", help="The weights file to write.")],
    rating: Annotated[
        str | None, Option(metavar="LOW-HIGH", help="Learn only from movers rated in this band.")
    ] = None,
    unrated: Annotated[
        bool, Option("--unrated", help="With a band, also learn from players with no rating.")
    ] = False,
    cap: Annotated[int, Option(help="The most moves from one player.")] = _DEFAULT.cap,
    most_moves: Annotated[int | None, Option(help="The most moves in all.")] = None,
    epochs: Annotated[int, Option(help="Passes over the moves.")] = _DEFAULT.epochs,
    depth: Annotated[int, Option(help="Plies searched to value a move.")] = _DEFAULT.depth,
    rate: Annotated[float, Option(help="The largest step, in points.")] = _DEFAULT.rate,
    penalty: Annotated[float, Option(help="The L1 penalty.")] = _DEFAULT.penalty,
    seed: Annotated[int, Option(help="The same seed gives the same file.")] = _DEFAULT.seed,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn an evaluation from game records, by the Bonanza method."""
    from engine.learning.train import Epoch, train

    band = parse_band(rating) if rating else None
    settings = TrainingSettings(band, unrated, cap, most_moves, epochs, depth, rate, penalty, seed)

    def show(epoch: Epoch) -> None:
        cost = "material alone" if epoch["cost"] is None else f"cost {epoch['cost']:9.3f}"
        matched = (
            "no held-out players to validate on"
            if epoch["matched"] is None
            else f"matches {epoch['matched']:.1%} of unseen players' moves"
        )
        say(f"Epoch {epoch['number']:2}  {cost}  {matched}")

    with resumable("Training") as advance:
        weights = train(
            read_skipping(paths),
            out,
            settings,
            advance,
            on_epoch=show,
            sources=[path.name for path in paths],
            workers=workers,
            scheduler=scheduler,
        )
    used = weights.metadata["training"]
    say(f"Learned from {used['moves']:,} moves of {used['players']:,} players.")
    print(out)
