"""Keeping each kind of move as common as it is among people.

Caution favours forcing moves, since a short search finds least wrong with them. Left alone, that
makes the mimic capture and check too often, and start its fights too early.
"""

from collections.abc import Sequence

import numpy as np

from engine.core.board import Board
from engine.core.geometry import FILE_OF, distance, ranks_to_go
from engine.core.moves import destination, from_usi, is_drop, is_promotion, origin
from engine.core.pieces import EMPTY, GOLD, KING, PAWN, ROOK, SILVER
from engine.core.position import POSITION, captured_kind, earlier_move, moving_kind
from engine.learning.examples import PHASES

# A weight for each phase, and each thing that `kinds_of` says of a move.
SHAPE = (len(PHASES), 15)
KING_MOVE, ROOK_SWING = 6, 7


def kinds_of(board: Board, moves: Sequence[str]) -> np.ndarray:
    return np.array([_kind_of(board, move) for move in moves], float)


def _kind_of(board: Board, usi: str) -> tuple[float, ...]:
    board.push(usi)
    checks = board.in_check()
    board.pop()
    position, move, us = board.position.view((np.record, POSITION)), from_usi(usi), board.turn
    kind, end = moving_kind(position, move), destination(move)
    start = end if is_drop(move) else origin(move)
    last, own_last = (destination(earlier_move(position, ago)) for ago in (1, 2))
    return (
        captured_kind(position, move) != EMPTY,
        checks,
        is_drop(move),
        is_promotion(move),
        kind == PAWN,
        kind in (GOLD, SILVER),
        kind == KING,
        kind == ROOK and FILE_OF[start] != FILE_OF[end],
        ranks_to_go(us, end) > ranks_to_go(us, start),
        FILE_OF[end] in (0, 8),
        start == own_last,
        *(distance(end, there) / 4 for there in (last, own_last, *position.kings[[us, us ^ 1]])),
    )
