"""Why a game is refused."""

from engine.errors import EngineError


class GameError(EngineError):
    """A game or a strategy is malformed, or is not of a kind that can be solved."""


class TooLargeError(GameError):
    """The work would pass one of `engine.theory.limits`."""
