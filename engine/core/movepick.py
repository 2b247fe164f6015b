"""The order in which moves are searched: the likelier to refute, the sooner."""

import numba

from engine.core.exchange import immediate_gain, loses_material
from engine.core.jit import inlined, kernel
from engine.core.movegen import generate_moves
from engine.core.moves import destination, is_drop, is_promotion
from engine.core.pieces import EMPTY, NOMINAL_VALUE, make_piece
from engine.core.position import POSITION_TYPE, Position, captured_kind, moving_kind
from engine.core.searchstate import SEARCH_TYPE, Search

_HISTORY_LIMIT = 1 << 14
KILLER = 2 * _HISTORY_LIMIT
WINNING = 2 * KILLER
_REMEMBERED = 16 * WINNING
# A node that none of its first moves refutes is seldom refuted at all: sorting the rest is waste.
_SORTED_MOVES = 16


@inlined
def is_tactical(position: Position, move: int) -> bool:
    return captured_kind(position, move) != EMPTY or is_promotion(move)


@inlined
def _history_cell(position: Position, move: int) -> tuple[int, int, int]:
    piece = make_piece(position.turn, moving_kind(position, move))
    return int(is_drop(move)), piece, destination(move)


@kernel(numba.int64(POSITION_TYPE, SEARCH_TYPE, numba.int64, numba.int64, numba.int64))
def list_moves(position: Position, search: Search, ply: int, scope: int, remembered: int) -> int:
    """Generate this ply's moves with their priorities, and return how many there are."""
    count = generate_moves(position, search.moves[ply], scope)
    for index in range(count):
        move = search.moves[ply, index]
        if move == remembered:
            priority = _REMEMBERED
        elif is_tactical(position, move) and not loses_material(position, move):
            cost = min(NOMINAL_VALUE[moving_kind(position, move)], 1500)
            priority = WINNING + 16 * immediate_gain(position, move) + 1500 - cost
        elif move == search.killers[ply, 0]:
            priority = KILLER + 1
        elif move == search.killers[ply, 1]:
            priority = KILLER
        else:
            priority = search.history[_history_cell(position, move)]
        search.priorities[ply, index] = priority
    return count


@inlined
def pick_move(search: Search, ply: int, index: int, count: int) -> int:
    """Bring the best remaining move to `index`, and return it."""
    moves, priorities = search.moves[ply], search.priorities[ply]
    if index < _SORTED_MOVES:
        best = index
        for other in range(index + 1, count):
            if priorities[other] > priorities[best]:
                best = other
        moves[index], moves[best] = moves[best], moves[index]
        priorities[index], priorities[best] = priorities[best], priorities[index]
    return moves[index]


@inlined
def reward_refutation(position: Position, search: Search, ply: int, index: int, depth: int) -> None:
    """A quiet move that refutes one position often refutes its neighbours."""
    move = search.moves[ply, index]
    if is_tactical(position, move):
        return
    if search.killers[ply, 0] != move:
        search.killers[ply, 1], search.killers[ply, 0] = search.killers[ply, 0], move
    bonus = min(32 * depth * depth, _HISTORY_LIMIT // 8)
    for tried in range(index + 1):
        cell = _history_cell(position, search.moves[ply, tried])
        fading = search.history[cell] * bonus // _HISTORY_LIMIT
        search.history[cell] += (bonus if tried == index else -bonus) - fading
