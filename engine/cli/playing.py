"""The options and the progress bar that all commands which play games share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

if TYPE_CHECKING:
    from engine.arena.runner import Arena

PLAYER_HELP = (
    "proposed, noise, depth-only or mimic; weights with settings, as in "
    "standard:depth=6,noise=1000; or an outside engine, as in usi:path=PROGRAM,depth=3."
)
INTERRUPTED = 130

Seed = Annotated[int, typer.Option(help="The same seed gives the same games.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", file_okay=False, help="Keep each game here as it ends. A rerun resumes."
    ),
]
Workers = Annotated[
    int | None, typer.Option(min=1, help="Processes to play in.", show_default="one a core")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster instead.")
]
BookFile = Annotated[
    Path | None, typer.Option("--book", metavar="FILE", help="A book made by `book`.")
]
ResignationFile = Annotated[
    Path | None, typer.Option("--resignation", metavar="FILE", help="A rule made by `endings`.")
]
Resign = Annotated[bool, typer.Option(help="Resign lost games, or play them to the end.")]


def say(message: str) -> None:
    typer.echo(message, err=True)


@contextmanager
def arena_with_progress(
    games: int, workers: int | None, scheduler: str | None, out: Path | None
) -> Iterator["Arena"]:
    from engine.arena.runner import open_arena

    console = Console(stderr=True)
    columns = ("Games", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    progress = Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    bar = progress.add_task("", total=games)
    try:
        with progress, open_arena(workers, scheduler, out, lambda: progress.advance(bar)) as arena:
            yield arena
    except KeyboardInterrupt:
        advice = f"They are in {out}: run this again to go on." if out else "--out DIR can resume."
        say(f"Interrupted after {progress.tasks[0].completed:.0f} of {games} games. {advice}")
        raise typer.Exit(INTERRUPTED) from None
