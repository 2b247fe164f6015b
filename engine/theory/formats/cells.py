"""Numbers as spreadsheets show them: 1,5 or 1,500.0 or 50% or (3) or ▲３."""

import re
import unicodedata
from collections.abc import Iterable

from engine.theory.numerals import parse_number

_MINUS = re.compile(r"^[−–—‐‑▲△]|^\((?=[^-+].*\)$)")
_CURRENCY = re.compile(r"^([-+]?)[$€£¥] ?| ?[€円]$")
_SPACED_GROUP = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?%?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?%?"),
}
_OTHER_MARK = {".": ",", ",": "."}


def cell_value(cell: str, decimal_mark: str) -> float | None:
    if _OTHER_MARK[decimal_mark] not in cell and (plain := parse_number(cell)) is not None:
        return plain
    # Normalising would turn the label ① into 1, and 2² into 22.
    if any(unicodedata.category(character) == "No" for character in cell):
        return None
    text = unicodedata.normalize("NFKC", cell).removeprefix("'")
    if _MINUS.match(text):
        text = "-" + text[1:].removesuffix(")").lstrip()
    text = _SPACED_GROUP.sub("", _CURRENCY.sub(r"\1", text)).replace(" %", "%")
    if _GROUPED[decimal_mark].fullmatch(text):
        text = text.replace(_OTHER_MARK[decimal_mark], "")
    if _OTHER_MARK[decimal_mark] in text:
        return None
    value = parse_number(text.replace(decimal_mark, ".").removesuffix("%"))
    return value / 100 if value is not None and text.endswith("%") else value


def is_number(cell: str) -> bool:
    return cell_value(cell, ".") is not None or cell_value(cell, ",") is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that can be read in one way only, if there is such a cell."""
    for cell in cells:
        marks = [mark for mark in ".," if cell_value(cell, mark) is not None]
        if len(marks) == 1:
            return marks[0]
    return None
