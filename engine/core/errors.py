"""What can be wrong with a position or a move."""

from engine.errors import EngineError


class InvalidPositionError(EngineError, ValueError):
    """The text is not SFEN, or no game of shogi can hold that position."""


class MalformedMoveError(EngineError, ValueError):
    """The text is not a move in USI notation."""


class IllegalMoveError(EngineError, ValueError):
    """The move is well formed, but the rules forbid it here."""


class GameTooLongError(EngineError):
    """The game has more moves than a board can remember."""
