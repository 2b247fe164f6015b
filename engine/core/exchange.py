"""Static exchange evaluation: what a move wins once both sides have done taking on its square."""

import numba

from engine.core.attacks import attackers
from engine.core.geometry import DIRECTIONS, NO_SQUARE, direction_between
from engine.core.jit import inlined, kernel, lowest_bit
from engine.core.moves import destination, is_drop, is_promotion, origin
from engine.core.pieces import EMPTY, NOMINAL_VALUE, PROMOTED, capture_value, kind_of
from engine.core.position import POSITION_TYPE, Position, captured_kind, moving_kind


@inlined
def _cheapest_attacker(position: Position, target: int, colour: int) -> int:
    cheapest, lowest = NO_SQUARE, 0
    for word in range(2):
        takers = attackers(position, target, colour, word)
        while takers:
            square = 64 * word + lowest_bit(takers)
            takers &= takers - 1
            value = NOMINAL_VALUE[kind_of(position.squares[square])]
            # Between equals, the direction decides.
            rank = value * DIRECTIONS + direction_between(square, target)
            if cheapest == NO_SQUARE or rank < lowest:
                cheapest, lowest = square, rank
    return cheapest


@kernel(numba.int64(POSITION_TYPE, numba.int64, numba.int64, numba.int64))
def gain_by_taking(position: Position, target: int, colour: int, prize: int) -> int:
    """What a colour wins by taking a prize on a square, or 0 if it had better not. Ignores pins."""
    square = _cheapest_attacker(position, target, colour)
    if square == NO_SQUARE:
        return 0
    taker = position.squares[square]
    # Lifting the taker lets a sliding piece behind it join in.
    position.squares[square] = EMPTY
    reply = gain_by_taking(position, target, colour ^ 1, capture_value(kind_of(taker)))
    position.squares[square] = taker
    return max(prize - reply, 0)


@inlined
def immediate_gain(position: Position, move: int) -> int:
    kind = moving_kind(position, move)
    promotion = NOMINAL_VALUE[kind + PROMOTED * is_promotion(move)] - NOMINAL_VALUE[kind]
    return capture_value(captured_kind(position, move)) + promotion


@kernel(numba.int64(POSITION_TYPE, numba.int64))
def exchange_value(position: Position, move: int) -> int:
    gain = immediate_gain(position, move)
    at_stake = capture_value(moving_kind(position, move) + PROMOTED * is_promotion(move))
    if is_drop(move):
        return -gain_by_taking(position, destination(move), position.turn ^ 1, at_stake)
    mover = position.squares[origin(move)]
    position.squares[origin(move)] = EMPTY
    loss = gain_by_taking(position, destination(move), position.turn ^ 1, at_stake)
    position.squares[origin(move)] = mover
    return gain - loss


@inlined
def loses_material(position: Position, move: int) -> bool:
    if captured_kind(position, move) != EMPTY:
        victim, taker = captured_kind(position, move), moving_kind(position, move)
        if capture_value(victim) >= capture_value(taker):
            return False
    return exchange_value(position, move) < 0
