"""Reaching an example's position inside compiled code."""

from typing import Any

import numpy as np

from engine.core.jit import inlined
from engine.core.position import Position, make_move, unmake_move


@inlined
def go_to_example(position: Position, moves: np.ndarray, row: Any) -> int:
    """Set a position that began at the even start to an example's, and return the move played."""
    while position.ply > 0:
        unmake_move(position)
    for ply in range(row.ply):
        make_move(position, moves[row.start + ply])
    return moves[row.start + row.ply]
