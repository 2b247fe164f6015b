"""What a board refuses, beyond what the rules forbid."""

from engine.errors import EngineError


class MalformedMoveError(EngineError, ValueError):
    """The text is not a move in USI notation."""


class GameTooLongError(EngineError):
    """The game has more moves than a board can remember."""
