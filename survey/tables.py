"""Read a table as people and spreadsheets save it: CSV in any dialect and encoding, or xlsx."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from engine.errors import EngineError
from engine.records.decoding import decode_text

MAX_BYTES = 200 * 1024 * 1024
# How far below titles and notes the header may stand.
HEADER_SEARCH_ROWS = 50
DELIMITERS = ",;\t|"

_XLSX_MAGIC = b"PK\x03\x04"
_XLS_MAGIC = b"\xd0\xcf\x11\xe0"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a"))
# How Excel is told to keep the zeros of 007.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')

_Lines = Iterator[tuple[int, list[str]]]


class TableError(EngineError):
    """A table cannot be read. The message names the file, the line and the cause."""


class _BrokenLine(TableError):
    pass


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
    best: tuple[list[str | None], list[str], int, _Lines] | None = None
    for lines in _readings(data, name):
        # With the wrong separator quotes are out of step, which is no fault of the file.
        with suppress(_BrokenLine):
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


def _rows(lines: _Lines, indexes: dict[str, int], header: list[str], name: str) -> Iterator[Row]:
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


def _readings(data: bytes, name: str) -> Iterator[_Lines]:
    """Every way to see the file as rows: each sheet of a workbook, or each separator."""
    if len(data) > MAX_BYTES:
        raise TableError(f"{name}: larger than the limit of {MAX_BYTES // 2**20} MB")
    if data.startswith(_XLS_MAGIC):
        raise TableError(f"{name}: an old or encrypted Excel file; save it as .xlsx or CSV")
    if data.startswith(_XLSX_MAGIC):
        yield from _sheets(data, name)
        return
    try:
        text = decode_text(data)
    except EngineError as error:
        raise TableError(f"{name}: {error}") from error
    if not text.strip():
        raise TableError(f"{name}: the file is empty")
    for delimiter in DELIMITERS:
        yield _csv_lines(text, delimiter, name)


def _csv_lines(text: str, delimiter: str, name: str) -> _Lines:
    # An unclosed quote would swallow the rest of the file unseen; this last line exposes it.
    end = "\ufdd0"
    stream = io.StringIO(f"{text}\n{end}", newline=None)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [end]:
                return
            if cells and cells[-1].endswith(end):
                raise csv.Error("a quote opens here and is never closed")
            yield line, [_clean(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise _BrokenLine(f"{name}, line {line}: {error}") from error


def _sheets(data: bytes, name: str) -> Iterator[_Lines]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES // 2**20} MB")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # type: ignore[union-attr,attr-defined,unused-ignore]
                sheets.append([list(map(_cell_text, row)) for row in sheet.values])
    except Exception as error:  # openpyxl lets out whatever its zip and XML readers raise.
        raise TableError(f"{name}: not a readable .xlsx workbook ({error})") from error
    for rows in sheets:
        width = max(map(len, rows), default=0)
        yield enumerate((row + [""] * (width - len(row)) for row in rows), start=1)


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else _clean(str(value))


def _clean(cell: str) -> str:
    cell = cell.translate(_INVISIBLE).strip()
    return match[1] if (match := _TEXT_FORMULA.fullmatch(cell)) else cell
