"""Reading records from files, folders and archives, one game at a time."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from engine.records.decoding import decode_lines
from engine.records.errors import RecordError
from engine.records.formats import csa
from engine.records.record import Record
from engine.records.replay import replay
from engine.records.sources import sources_at, sources_in

OnSkip = Callable[[RecordError], object]
PathLike = str | os.PathLike[str]


def read_records(
    paths: PathLike | Iterable[PathLike], on_skip: OnSkip | None = None
) -> Iterator[Record]:
    """Every game in these files, folders and archives.

    A bad game or file raises `RecordError`, unless `on_skip` is there to be given the error.
    """
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    return _read(chain.from_iterable(sources_at(Path(path)) for path in paths), on_skip)


def read_bytes(data: bytes, name: str, on_skip: OnSkip | None = None) -> Iterator[Record]:
    return _read(sources_in(io.BytesIO(data), name), on_skip)


def _read(sources, on_skip):
    for source in sources:
        try:
            if isinstance(source, RecordError):
                raise source
            for passage in csa.split(decode_lines(source.blocks)):
                try:
                    yield replay(csa.parse(passage), f"{source.name}:{passage.first_line}")
                except RecordError as error:
                    error.source = source.name
                    if not on_skip:
                        raise
                    on_skip(error)
        except RecordError as error:
            if not on_skip:
                raise
            on_skip(error)
