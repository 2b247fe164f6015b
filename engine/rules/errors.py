"""What the rules forbid."""

from engine.files.errors import InputError


class BadPositionError(InputError):
    reason = "impossible position"


class IllegalMoveError(InputError):
    reason = "illegal move"
