"""A game from a file, in whichever format its content shows."""

import re
from pathlib import Path

from engine.files.decoding import decode_text
from engine.files.sheets import is_workbook
from engine.theory.errors import GameError, TooLargeError
from engine.theory.formats.efg import read_efg
from engine.theory.formats.nfg import read_nfg
from engine.theory.formats.table import read_matrix
from engine.theory.limits import MAX_FILE_BYTES
from engine.theory.matrix import MatrixGame
from engine.theory.tree import Tree

_GAMBIT = re.compile(r"\s*(EFG|NFG)\s+\d", re.IGNORECASE)


def file_content(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise TooLargeError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
    return data


def read_game(data: bytes, name: str) -> MatrixGame | Tree:
    if is_workbook(data):
        return read_matrix(data, name)
    text = decode_text(data, name)
    if not text.strip():
        raise GameError(f"{name}: the file is empty")
    opening = _GAMBIT.match(text)
    kind = (opening[1] if opening else Path(name).suffix[1:]).lower()
    if kind == "efg":
        return read_efg(text, name)
    return read_nfg(text, name) if kind == "nfg" else read_matrix(data, name)
