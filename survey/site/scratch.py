"""Folders for half-made backups, which hold everyone's answers and must not outlive a kill."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from survey.locks import holding

LOCK = "scratch"
# Names the one file that a backup writes outside its folder.
OUTSIDE = "outside"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    sweep()
    with holding(LOCK), TemporaryDirectory(prefix="tmp", dir=settings.HOME) as folder:
        yield Path(folder)


@contextmanager
def partial_file(path: Path, scratch: Path) -> Iterator[Path]:
    """A file beside `path` that takes its name once the block is over, so that it is whole."""
    partial = path.with_name(f"{path.name}.partial")
    (scratch / OUTSIDE).write_bytes(bytes(partial.resolve()))
    try:
        partial.touch(0o600)
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sweep() -> None:
    """Delete what killed processes left, unless some process is at work."""
    with holding(LOCK, alone=True, wait=False) as nobody_at_work:
        if not nobody_at_work:
            return
        for folder in (settings.HOME, settings.HOME / "backups"):
            for database in list(folder.glob("tmp*/database")):
                if (note := database.with_name(OUTSIDE)).exists():
                    Path(os.fsdecode(note.read_bytes())).unlink(missing_ok=True)
                shutil.rmtree(database.parent)
