"""The cells of a CSV file in any dialect and encoding, or of an xlsx workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator

from engine.errors import EngineError
from engine.files.decoding import decode_text

MAX_BYTES = 200 * 1024 * 1024
DELIMITERS = ",;\t|"

_XLSX_MAGIC = b"PK\x03\x04"
_XLS_MAGIC = b"\xd0\xcf\x11\xe0"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a"))
# How Excel is told to keep the zeros of 007.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')

Lines = Iterator[tuple[int, list[str]]]


class TableError(EngineError):
    """A table cannot be read. The message names the file, the line and the cause."""


class BrokenLine(TableError):
    pass


def is_workbook(data: bytes) -> bool:
    return data.startswith((_XLSX_MAGIC, _XLS_MAGIC))


def readings(data: bytes, name: str) -> Iterator[Lines]:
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


def _csv_lines(text: str, delimiter: str, name: str) -> Lines:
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
        raise BrokenLine(f"{name}, line {line}: {error}") from error


def _sheets(data: bytes, name: str) -> Iterator[Lines]:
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
