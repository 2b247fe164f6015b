"""What can be wrong with a record."""

from engine.errors import EngineError


class RecordError(EngineError):
    """A file or a game that cannot be read.

    `reason` is one of a few fixed phrases, so that a batch can count its losses by it.
    """

    reason = "malformed record"

    def __init__(self, cause: str, line: int | None = None, source: str = "") -> None:
        super().__init__(cause, line, source)
        self.cause = cause
        self.line = line
        self.source = source

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.source, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.cause}" if place else self.cause

    def at(self, source: str, line: int | None = None) -> "RecordError":
        """The same error with its place, and without the traceback that would hold the file."""
        return type(self)(self.cause, self.line or line, source)


class NotARecordError(RecordError):
    reason = "not a shogi record"


class UnreadableFileError(RecordError):
    reason = "unreadable file"


class BadPositionError(RecordError):
    reason = "impossible position"


class IllegalMoveError(RecordError):
    reason = "illegal move"


class AmbiguousMoveError(RecordError):
    reason = "ambiguous move"


class LimitError(RecordError):
    reason = "beyond a limit"


def quoted(text: object) -> str:
    """A piece of the input for a message: short, and with nothing that a terminal would obey."""
    shown = " ".join(str(text)[:200].split())
    shown = "".join(char if char.isprintable() else "?" for char in shown)
    return f"“{shown[:60]}…”" if len(shown) > 60 else f"“{shown}”"
