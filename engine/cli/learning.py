"""What the commands that learn from, or measure against, a corpus share."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from engine.cli.playing import INTERRUPTED, say
from engine.errors import EngineError
from engine.records import Record, read_records

Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Game records: files, folders or archives.")
]


def parse_band(text: str) -> tuple[int, int]:
    band = re.fullmatch(r"\s*[Rr]?(\d{1,6})\s*[-–]\s*(\d{1,6})\s*", text)
    if not band or int(band[1]) > int(band[2]):
        raise EngineError(f"--rating {text}: give a band as LOW-HIGH, such as 1200-1499")
    return int(band[1]), int(band[2])


def read_skipping(paths: list[Path]) -> Iterator[Record]:
    """One bad record costs only itself, and is named. A path that is not there is an error."""
    for path in paths:
        path.stat()
    return read_records(paths, on_skip=lambda error: say(f"Skipped {error}"))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total)."""
    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as progress:
        bar = progress.add_task(label, total=None)
        yield lambda done, total: progress.update(bar, completed=done, total=total)


@contextmanager
def resumable(label: str) -> Iterator[Callable[[int, int], None]]:
    """A progress bar for work that keeps a checkpoint."""
    try:
        with progress_bar(label) as advance:
            yield advance
    except KeyboardInterrupt:
        say("Interrupted. Run this again to go on from the last checkpoint.")
        raise typer.Exit(INTERRUPTED) from None
