"""`records`: check and convert game records."""

import sys
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import EngineError
from engine.records import Record, RecordError, read_records, read_stream, write_records
from engine.records.writing import WRITERS, write_files

FormatName = StrEnum("FormatName", list(WRITERS))  # type: ignore[misc]
_JSON = FormatName("json")


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Files, folders or archives; - is standard input."),
    ],
    to: Annotated[
        FormatName, typer.Option(case_sensitive=False, help="The format to write.")
    ] = _JSON,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a file for each game here.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Stop at the first bad record, and fail.")
    ] = False,
) -> None:
    """Read KIF, KI2, CSA, JKF, USI or a site's JSON, check every move, and print the games."""
    for path in paths:
        if str(path) != "-":
            path.stat()
    tally = _Tally(strict)
    records = tally.read(paths)
    if out:
        write_files(records, to, out)
    else:
        sys.stdout.writelines(write_records(records, to))
    if not tally.games:
        raise EngineError(f"no game could be read in {', '.join(map(str, paths))}")
    if tally.skipped or tally.games > 1 or out:
        print(tally.summary(), file=sys.stderr)


class _Tally:
    def __init__(self, strict: bool) -> None:
        self.games = 0
        self.skipped: Counter[str] = Counter()
        self._on_skip = None if strict else self._skip

    def read(self, paths: list[Path]) -> Iterator[Record]:
        for record in self._records(paths):
            self.games += 1
            yield record

    def summary(self) -> str:
        read = f"Read {self.games:,} game{'' if self.games == 1 else 's'}"
        reasons = ", ".join(f"{reason} ({count:,})" for reason, count in self.skipped.most_common())
        return f"{read}; skipped {self.skipped.total():,}: {reasons}." if reasons else f"{read}."

    def _records(self, paths: list[Path]) -> Iterator[Record]:
        if files := [path for path in paths if str(path) != "-"]:
            yield from read_records(files, self._on_skip)
        if len(files) < len(paths):
            yield from read_stream(sys.stdin.buffer, "standard input", self._on_skip, compiled=True)

    def _skip(self, error: RecordError) -> None:
        self.skipped[error.reason] += 1
        print(f"Skipped {error}", file=sys.stderr)
