"""What can be wrong with a file."""

from typing import Self

from engine.errors import EngineError


class InputError(EngineError):
    """Input that cannot be read, and where.

    `reason` is one of a few fixed phrases, so that a batch can count its losses by it.
    """

    reason = "malformed input"

    def __init__(self, cause: str, line: int | None = None, source: str = "") -> None:
        super().__init__(cause, line, source)
        self.cause = cause
        self.line = line
        self.source = source

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.source, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.cause}" if place else self.cause

    def at(self, source: str, line: int | None = None) -> Self:
        """The same error with its place, and without the traceback that would hold the file."""
        return type(self)(self.cause, self.line or line, source)


class UnreadableFileError(InputError):
    reason = "unreadable file"


class NoTextError(InputError):
    reason = "no text"


class LimitError(InputError):
    reason = "beyond a limit"


def quoted(text: object) -> str:
    """A piece of the input for a message: short, and with nothing that a terminal would obey."""
    shown = " ".join(str(text)[:200].split())
    shown = "".join(char if char.isprintable() else "?" for char in shown)
    return f"“{shown[:60]}…”" if len(shown) > 60 else f"“{shown}”"
