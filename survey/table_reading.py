"""Read a table as people and spreadsheets save it: CSV in any dialect and encoding, or xlsx."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from engine.files.sheets import BrokenLine, Lines, TableError, readings

# How far below titles and notes the header may stand.
HEADER_SEARCH_ROWS = 50


@dataclass(frozen=True, slots=True)
class Row:
    """A row's trimmed cells, under the caller's names for the columns that the file has."""

    line: int
    cells: dict[str, str]


def read_table(
    data: bytes, name: str, columns: Mapping[str, Sequence[str]], required: Collection[str]
) -> list[Row]:
    """The rows below the first line that names every `required` column.

    `columns` maps each wanted column to its other spellings. Letter case, width, spaces and
    punctuation in a heading do not matter. Other columns and empty rows are passed over.
    """
    spellings = {fold(text): key for key, others in columns.items() for text in (key, *others)}
    closest: list[str | None] = []
    best: tuple[list[str | None], list[str], int, Lines] | None = None
    for lines in readings(data, name):
        # With the wrong separator quotes are out of step, which is no fault of the file.
        with suppress(BrokenLine):
            for line, cells in islice(lines, HEADER_SEARCH_ROWS):
                keys = [spellings.get(fold(cell)) for cell in cells]
                if _known(keys) > _known(closest):
                    closest = keys
                    if set(required) <= set(keys):
                        best = keys, cells, line, lines
                        break
    if best is None:
        missing = ", ".join(key for key in required if key not in closest) or ", ".join(columns)
        raise TableError(f"{name}: found no header row with the column(s) {missing}")
    keys, header, line, lines = best
    return list(_rows(lines, _one_column_each(keys, header, f"{name}, line {line}"), header, name))


def fold(text: str) -> str:
    """The letters and digits of `text`, without case or width: what two spellings share."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _known(keys: Iterable[str | None]) -> int:
    return len(set(keys) - {None})


def _one_column_each(keys: list[str | None], header: list[str], place: str) -> dict[str, int]:
    """Each column's index. A column's own name wins over its other spellings."""
    indexes = {}
    for key in dict.fromkeys(filter(None, keys)):
        found = [index for index, other in enumerate(keys) if other == key]
        found = [index for index in found if fold(header[index]) == fold(key)] or found
        if len(found) > 1:
            names = " and ".join(repr(header[index]) for index in found)
            raise TableError(f"{place}: the columns {names} both mean {key}; keep one")
        indexes[key] = found[0]
    return indexes


def _rows(lines: Lines, indexes: dict[str, int], header: list[str], name: str) -> Iterator[Row]:
    for line, cells in lines:
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]):
            raise TableError(
                f"{name}, line {line}: {len(cells)} cells, but the header has {len(header)}; "
                "put quotes round a cell that holds the separator"
            )
        cells += [""] * (len(header) - len(cells))
        yield Row(line, {key: cells[index] for key, index in indexes.items()})
