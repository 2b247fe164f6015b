"""Counting the leaves of the game tree, which is how move generators are compared."""

import numba
import numpy as np

from engine.core.board import Board
from engine.core.jit import kernel
from engine.core.movegen import ALL, generate_moves
from engine.core.moves import MOST_MOVES
from engine.core.position import (
    LONGEST_LINE,
    POSITION_TYPE,
    Position,
    make_move,
    unmake_move,
)
from engine.errors import EngineError


@kernel(numba.int64(POSITION_TYPE, numba.int16[:, ::1], numba.int64))
def _count_leaves(position: Position, moves: np.ndarray, depth: int) -> int:
    count = generate_moves(position, moves[depth], ALL)
    if depth == 1:
        return count
    leaves = 0
    for index in range(count):
        make_move(position, moves[depth, index])
        leaves += _count_leaves(position, moves, depth - 1)
        unmake_move(position)
    return leaves


def perft(board: Board, depth: int) -> int:
    if not 0 <= depth <= LONGEST_LINE:
        raise EngineError(f"the depth must be between 0 and {LONGEST_LINE}, not {depth}")
    if depth == 0:
        return 1
    return _count_leaves(board.position, np.empty((depth + 1, MOST_MOVES), np.int16), depth)
