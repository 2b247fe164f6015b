"""Colours, kinds of piece, and how a square's content is coded."""

import numpy as np

from engine.core.jit import inlined

BLACK, WHITE = 0, 1

# Kinds up to ROOK promote, and kinds up to GOLD can be held in hand.
PAWN, LANCE, KNIGHT, SILVER, BISHOP, ROOK, GOLD, KING = range(1, 9)
PROMOTED = 8
TOKIN, PROMOTED_LANCE, PROMOTED_KNIGHT, PROMOTED_SILVER, HORSE, DRAGON = range(9, 15)
KINDS = 16
LETTERS = " PLNSBRGK"
IN_A_SET = {PAWN: 18, LANCE: 4, KNIGHT: 4, SILVER: 4, BISHOP: 2, ROOK: 2, GOLD: 4, KING: 2}
MOST_PIECES = 40

# A piece is its kind plus its owner's flag. The wall has both flags, so it blocks both sides.
EMPTY = 0
BLACK_FLAG, WHITE_FLAG = 16, 32
WALL = BLACK_FLAG | WHITE_FLAG
PIECE_CODES = 64

# Conventional values, by kind. They order moves and judge exchanges; learning starts from them.
NOMINAL_VALUE = np.array(
    [0, 100, 270, 300, 430, 650, 740, 510, 10_000, 600, 560, 580, 560, 950, 1090, 0], np.int32
)


@inlined
def flag_of(colour: int) -> int:
    return BLACK_FLAG << colour


@inlined
def make_piece(colour: int, kind: int) -> int:
    return flag_of(colour) | kind


@inlined
def kind_of(piece: int) -> int:
    return piece & (KINDS - 1)


@inlined
def colour_of(piece: int) -> int:
    return piece // WHITE_FLAG


@inlined
def belongs_to(piece: int, colour: int) -> bool:
    return piece & WALL == flag_of(colour)


@inlined
def unpromoted(kind: int) -> int:
    return kind - PROMOTED if kind > KING else kind


@inlined
def capture_value(kind: int) -> int:
    """What taking a piece gains: the opponent loses it, and it enters the hand unpromoted."""
    return NOMINAL_VALUE[kind] + NOMINAL_VALUE[unpromoted(kind)]
