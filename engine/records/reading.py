"""Reading records from files, folders and archives, one game at a time."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from engine.files.decoding import decode_lines
from engine.files.errors import InputError, LimitError
from engine.files.sources import Source, sources_at, sources_in
from engine.records.detection import detect
from engine.records.errors import NotARecordError, RecordError
from engine.records.limits import MAX_BAD_GAMES_IN_A_ROW
from engine.records.replay import Shortcut, replay
from engine.records.transcript import Transcript
from engine.rules.record import Record

OnSkip = Callable[[RecordError], object]
PathLike = str | os.PathLike[str]

# Plain Python checks this many moves in about the time that the compiled rules take to load.
_MOVES_BEFORE_COMPILED = 50_000


def read_records(
    paths: PathLike | Iterable[PathLike],
    on_skip: OnSkip | None = None,
    *,
    compiled: bool = True,
) -> Iterator[Record]:
    """Every game in these files, folders and archives.

    A bad game or file raises `RecordError`, unless `on_skip` is there to be given the error.
    A long read goes over to the compiled rules; `compiled=False` keeps Numba from loading.
    """
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    sources = chain.from_iterable(sources_at(Path(path)) for path in paths)
    return _records(sources, on_skip, _CompiledOnceWorthIt() if compiled else None)


def read_stream(
    stream: IO[bytes], name: str, on_skip: OnSkip | None = None, *, compiled: bool = False
) -> Iterator[Record]:
    """As `read_records`, for one open file. `name` is for messages."""
    return _records(sources_in(stream, name), on_skip, _CompiledOnceWorthIt() if compiled else None)


def read_bytes(data: bytes, name: str, on_skip: OnSkip | None = None) -> Iterator[Record]:
    """As `read_records`, for an upload. It never loads Numba."""
    return read_stream(io.BytesIO(data), name, on_skip)


def _records(
    sources: Iterable[Source | InputError], on_skip: OnSkip | None, shortcut: Shortcut | None
) -> Iterator[Record]:
    for source in sources:
        for result in _games(source, shortcut) if isinstance(source, Source) else [source]:
            if isinstance(result, Record):
                yield result
            elif on_skip is not None:
                on_skip(RecordError.of(result))
            else:
                raise RecordError.of(result)


def _games(source: Source, shortcut: Shortcut | None) -> Iterator[Record | InputError]:
    try:
        file_format, lines = detect(decode_lines(source.blocks))
        count = last_good = 0
        for count, passage in enumerate(file_format.split(lines), 1):
            place = source.name if count == 1 else f"{source.name}, line {passage.first_line}"
            try:
                yield replay(file_format.parse(passage), place, shortcut)
                last_good = count
            except InputError as error:
                yield error.at(source.name, passage.first_line)
            if count - last_good >= MAX_BAD_GAMES_IN_A_ROW:
                cause = f"gave up after {MAX_BAD_GAMES_IN_A_ROW:,} bad games in a row"
                raise LimitError(cause, passage.first_line)
        if not count:
            raise NotARecordError("the file holds no game")
    except InputError as error:
        yield error.at(source.name)


class _CompiledOnceWorthIt:
    def __init__(self) -> None:
        self._moves_read = 0
        self._compiled: Shortcut | None = None

    def __call__(self, transcript: Transcript) -> list[str] | None:
        self._moves_read += len(transcript.moves)
        loaded = "engine.records.compiled" in sys.modules
        if self._compiled is None and self._moves_read > (0 if loaded else _MOVES_BEFORE_COMPILED):
            from engine.records.compiled import CompiledReplay

            self._compiled = CompiledReplay()
        return self._compiled(transcript) if self._compiled else None
