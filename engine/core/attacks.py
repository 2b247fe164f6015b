"""Which pieces attack a square."""

import numba

from engine.core.geometry import A_SLIDE, APPROACHES, NO_SQUARE, STEP_TOWARDS, WAY, WAYS_OF
from engine.core.jit import inlined, kernel, lowest_bit
from engine.core.pieces import EMPTY
from engine.core.position import POSITION_TYPE, Position


@inlined
def first_occupied(position: Position, square: int, step: int) -> int:
    """The first piece or wall that lies beyond a square."""
    square += step
    while position.squares[square] == EMPTY:
        square += step
    return square


@inlined
def attacks(position: Position, start: int, target: int) -> bool:
    way = WAY[start, target]
    if not WAYS_OF[position.squares[start]] >> way & 1:
        return False
    if way >= A_SLIDE:
        step = STEP_TOWARDS[start, target]
        square = start + step
        while square != target and position.squares[square] == EMPTY:
            square += step
        return square == target
    return True


@inlined
def attackers(position: Position, target: int, colour: int, word: int) -> int:
    """A bit for each of that colour's pieces that attacks the target, in one half of the board."""
    pieces = found = position.occupied[colour, word] & APPROACHES[target, word]
    while pieces:
        bit = lowest_bit(pieces)
        pieces &= pieces - 1
        if not attacks(position, 64 * word + bit, target):
            found ^= 1 << bit
    return found


@kernel(numba.boolean(POSITION_TYPE, numba.int64, numba.int64))
def is_attacked(position: Position, target: int, colour: int) -> bool:
    return attackers(position, target, colour, 0) | attackers(position, target, colour, 1) != 0


@inlined
def king_is_attacked(position: Position, colour: int) -> bool:
    king = position.kings[colour]
    return king != NO_SQUARE and is_attacked(position, king, colour ^ 1)


@kernel(numba.boolean(POSITION_TYPE))
def in_check(position: Position) -> bool:
    return king_is_attacked(position, position.turn)
