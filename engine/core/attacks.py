"""Which pieces attack a square."""

import numba

from engine.core.geometry import (
    DIRECTIONS,
    LINES,
    MOVES_IN,
    NO_SQUARE,
    SLIDES_IN,
    STEP,
)
from engine.core.jit import inlined, kernel
from engine.core.pieces import EMPTY, belongs_to
from engine.core.position import POSITION_TYPE, Position


@inlined
def first_occupied(position: Position, square: int, step: int) -> int:
    """The first piece or wall that lies beyond a square."""
    square += step
    while position.squares[square] == EMPTY:
        square += step
    return square


@inlined
def attacker_along(position: Position, target: int, colour: int, direction: int) -> int:
    """The square of that colour's piece that reaches the target by moving in a direction."""
    square = target - STEP[direction]
    movement = MOVES_IN[position.squares[square]]
    if direction < LINES and position.squares[square] == EMPTY:
        square = first_occupied(position, square, -STEP[direction])
        movement = SLIDES_IN[position.squares[square]]
    if movement >> direction & 1 and belongs_to(position.squares[square], colour):
        return square
    return NO_SQUARE


@kernel(numba.boolean(POSITION_TYPE, numba.int64, numba.int64))
def is_attacked(position: Position, target: int, colour: int) -> bool:
    for direction in range(DIRECTIONS):
        if attacker_along(position, target, colour, direction) != NO_SQUARE:
            return True
    return False


@inlined
def king_is_attacked(position: Position, colour: int) -> bool:
    king = position.kings[colour]
    return king != NO_SQUARE and is_attacked(position, king, colour ^ 1)


@kernel(numba.boolean(POSITION_TYPE))
def in_check(position: Position) -> bool:
    return king_is_attacked(position, position.turn)
