"""How something that a player sees becomes a row of a table.

A fact is a few small integers, seen from the mover's side and hashed.
"""

import numpy as np

from engine.core.geometry import FILE_OF, RANK_OF, SQUARES
from engine.core.jit import inlined
from engine.core.moves import is_drop
from engine.core.pieces import BLACK, EMPTY, KINDS, WALL, kind_of
from engine.core.position import Position, moving_kind

ROWS = 1 << 18


@inlined
def fact(first: int, second: int = 0, third: int = 0, fourth: int = 0) -> int:
    return ((first * 1021 + second) * 1021 + third) * 1021 + fourth


@inlined
def scramble(column: int, value: int) -> int:
    """24 well-mixed bits, which differ between columns for the same fact."""
    mixed = (value * 256 + column + 1) * 0x2545F4914F6CDD1D
    return (mixed ^ mixed >> 31) * 0x369DEA0F31A53F85 >> 40


@inlined
def row_of(column: int, value: int) -> int:
    return scramble(column, value) & (ROWS - 1)


@inlined
def write_rows(rows: np.ndarray, column: int, facts: tuple[int, ...]) -> int:
    for each in facts:
        rows[column] = row_of(column, each)
        column += 1
    return column


@inlined
def level(points: int, unit: int = 40) -> int:
    """A score on a coarse scale, finer near 0."""
    steps = 0
    while unit * steps * (steps + 1) // 2 < abs(points) and steps < 14:
        steps += 1
    return steps if points > 0 else -steps


@inlined
def seen(position: Position, square: int) -> int:
    """A square, with the board turned so that the mover plays up it."""
    return square if position.turn == BLACK else SQUARES[0] + SQUARES[-1] - square


@inlined
def seen_piece(position: Position, square: int) -> int:
    piece = position.squares[square]
    return piece if position.turn == BLACK or piece == EMPTY or piece == WALL else piece ^ WALL  # noqa: SIM109


@inlined
def offset(position: Position, start: int, end: int) -> int:
    """How one square lies from another, with left and right alike."""
    ranks = RANK_OF[end] - RANK_OF[start]
    return abs(FILE_OF[end] - FILE_OF[start]) * 17 + (ranks if position.turn == BLACK else -ranks)


@inlined
def actor_of(position: Position, move: int) -> int:
    """The kind of piece, with a dropped one counted as another kind."""
    return moving_kind(position, move) + KINDS * is_drop(move)


@inlined
def last_victim(position: Position, plies_ago: int) -> int:
    ply = position.ply - plies_ago
    return kind_of(position.past_captures[ply]) if ply >= 0 else EMPTY
