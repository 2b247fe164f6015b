"""A game as its file states it, before any move has been checked."""

from dataclasses import dataclass, field
from typing import NamedTuple

from engine.files.errors import LimitError
from engine.records.endings import Verdict
from engine.records.limits import MAX_GAME_CHARACTERS, MAX_GAME_LINES
from engine.rules.record import START_SFEN, Side

HAND = "*"


# Readers cache these, so comparing by identity is enough, and is much the faster.
@dataclass(frozen=True, slots=True, eq=False)
class WrittenMove:
    """All that some format says about a move. None is what this one leaves unsaid."""

    text: str
    # None for 同, the square of the move before.
    target: str | None
    # A square, or HAND.
    origin: str | None = None
    side: Side | None = None
    kind: str | None = None
    promotes: bool = False
    declines: bool = False
    # CSA names the piece as it lands, and leaves promotion to be worked out.
    kind_is_final: bool = False
    # Any of 左右直 and 上引寄.
    relative: str = ""


@dataclass(slots=True)
class Transcript:
    start_sfen: str = START_SFEN
    moves: list[WrittenMove] = field(default_factory=list)
    # For each move, its line and the seconds spent on it.
    lines: list[int] = field(default_factory=list)
    times: list[float | None] = field(default_factory=list)
    verdict: Verdict | None = None
    # A winner named outright, who overrides the one that the verdict implies.
    winner: Side | None = None
    headers: dict[str, str] = field(default_factory=dict)
    # Where the move before the start position landed, if a diagram says so.
    previous_target: str | None = None

    def add(self, move: WrittenMove, line: int, seconds: float | None = None) -> None:
        self.moves.append(move)
        self.lines.append(line)
        self.times.append(seconds)


class Passage(NamedTuple):
    """The text of one game within a file."""

    first_line: int
    text: str


def check_length(first_line: int, lines: int, characters: int) -> None:
    """Stop a game that has no end before it fills the memory."""
    if lines > MAX_GAME_LINES or characters > MAX_GAME_CHARACTERS:
        raise LimitError(
            f"one game is longer than the limit of {MAX_GAME_LINES:,} lines"
            f" or {MAX_GAME_CHARACTERS:,} characters",
            first_line,
        )
