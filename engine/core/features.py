"""The evaluation's view of a piece: one number for its owner, its type and where it is.

A place is a square, or being the n-th of its kind in a hand. Promoted minor pieces move as golds,
and share the gold's features.
"""

import numpy as np

from engine.core.geometry import CELLS, SQUARES
from engine.core.pieces import (
    BLACK,
    DRAGON,
    GOLD,
    HORSE,
    IN_A_SET,
    KING,
    PAWN,
    PIECE_CODES,
    WHITE,
    make_piece,
)

BOARD_TYPES = [*range(PAWN, KING + 1), HORSE, DRAGON]
BOARD_FEATURES = len(BOARD_TYPES) * 81
_HAND_PLACES = [(kind, held) for kind in range(PAWN, KING) for held in range(IN_A_SET[kind])]
FEATURES_PER_COLOUR = BOARD_FEATURES + len(_HAND_PLACES)
FEATURES = 2 * FEATURES_PER_COLOUR


def _tables() -> tuple[np.ndarray, np.ndarray]:
    board = np.zeros((PIECE_CODES, CELLS), np.uint16)
    hand = np.zeros((2, KING, IN_A_SET[PAWN]), np.uint16)
    for colour in (BLACK, WHITE):
        first = colour * FEATURES_PER_COLOUR
        for kind in range(PAWN, DRAGON + 1):
            piece_type = BOARD_TYPES.index(kind if kind in BOARD_TYPES else GOLD)
            board[make_piece(colour, kind), SQUARES] = first + piece_type * 81 + np.arange(81)
        for index, (kind, held) in enumerate(_HAND_PLACES):
            hand[colour, kind, held] = first + BOARD_FEATURES + index
    return board, hand


# Indexed by [piece, square], and by [colour, kind, how many were already held].
BOARD_FEATURE, HAND_FEATURE = _tables()
