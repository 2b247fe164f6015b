"""One division of people into training, validation and final test, for every file and model."""

import hashlib
from typing import Literal

from engine.rules.record import Record

Split = Literal["train", "validation", "test"]


def split_of(name: str) -> Split:
    """Eight in ten names train, one validates, and one is kept for the final test."""
    digest = hashlib.sha256(name.encode("utf-8", "replace")).digest()
    tenth = int.from_bytes(digest[:8], "big") % 10
    return "test" if tenth == 0 else "validation" if tenth == 1 else "train"


def person_of(record: Record, colour: int) -> str:
    """A side's name. Nameless players cannot be told apart, so each counts as a new person."""
    return (record.black, record.white)[colour].name or f"{colour} {' '.join(record.moves)}"
