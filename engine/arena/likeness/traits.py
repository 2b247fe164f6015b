"""What the machine judge knows of one side of a game: averages over its moves 21 to 100.

Length and ending are left out. They belong to the clock and the resignation rule, not the player.
"""

import numpy as np

from engine.arena.loss import BLUNDER, Reference
from engine.core.board import Board
from engine.core.exchange import exchange_value
from engine.core.geometry import FILE_OF, distance, ranks_to_go
from engine.core.moves import destination, from_usi, is_drop, is_promotion, origin
from engine.core.pieces import BISHOP, GOLD, KING, KNIGHT, LANCE, PAWN, ROOK, SILVER, unpromoted
from engine.core.position import POSITION, Position, captured_kind, earlier_move, moving_kind
from engine.learning.examples import FIRST_MEASURED_PLY

LAST_PLY = 100
FEWEST_PLIES = FIRST_MEASURED_PLY + 20
_DEPTH = 2

FAMILIES = {
    "tactics": (
        "mean_loss",
        "blunders",
        "best_moves",
        "captures",
        "recaptures",
        "sacrifices",
        "checks",
        "promotions",
    ),
    "style": (
        "drops",
        "pawn_moves",
        "lance_and_knight_moves",
        "gold_and_silver_moves",
        "rook_and_bishop_moves",
        "king_moves",
        "retreats",
        "edge_moves",
        "same_piece_again",
        "moves_back",
        "distance_from_last_move",
        "distance_from_own_last_move",
        "distance_from_own_king",
        "distance_from_enemy_king",
        "pieces_in_hand",
        "king_off_centre",
    ),
}
TRAITS = tuple(trait for family in FAMILIES.values() for trait in family)


def traits_of(side: tuple[tuple[str, ...], int]) -> np.ndarray:
    """For the moves of an even game and a colour, a number for each of TRAITS."""
    moves, colour = side
    reference, board, rows = Reference(_DEPTH), Board(), []
    for move in moves[:LAST_PLY]:
        if board.ply >= FIRST_MEASURED_PLY and board.turn == colour:
            facts = _tactics(board, move, reference) | _style(board, from_usi(move))
            rows.append([facts[trait] for trait in TRAITS])
        board.push(move)
    return np.mean(rows, axis=0)


def _fields(board: Board) -> Position:
    """The board's position with its fields as attributes, as the inlined helpers read them."""
    return board.position.view((np.record, POSITION))


def _tactics(board: Board, usi: str, reference: Reference) -> dict[str, float]:
    position, move = _fields(board), from_usi(usi)
    (loss,) = reference.losses(board, [usi])
    board.push(usi)
    checks = board.in_check()
    board.pop()
    return {
        "mean_loss": loss,
        "blunders": loss >= BLUNDER,
        "best_moves": loss == 0,
        "captures": captured_kind(position, move) != 0,
        "recaptures": destination(move) == destination(earlier_move(position, 1)),
        "sacrifices": exchange_value(board.position, move) < 0,
        "checks": checks,
        "promotions": is_promotion(move),
    }


def _style(board: Board, move: int) -> dict[str, float]:
    position, us, end = _fields(board), board.turn, destination(move)
    kind, own_last = unpromoted(moving_kind(position, move)), earlier_move(position, 2)
    again = not is_drop(move) and origin(move) == destination(own_last)
    return {
        "drops": is_drop(move),
        "pawn_moves": kind == PAWN,
        "lance_and_knight_moves": kind in (LANCE, KNIGHT),
        "gold_and_silver_moves": kind in (GOLD, SILVER),
        "rook_and_bishop_moves": kind in (ROOK, BISHOP),
        "king_moves": kind == KING,
        "retreats": not is_drop(move) and ranks_to_go(us, end) > ranks_to_go(us, origin(move)),
        "edge_moves": FILE_OF[end] in (0, 8),
        "same_piece_again": again,
        "moves_back": again and end == origin(own_last),
        "distance_from_last_move": distance(end, destination(earlier_move(position, 1))),
        "distance_from_own_last_move": distance(end, destination(own_last)),
        "distance_from_own_king": distance(end, position.kings[us]),
        "distance_from_enemy_king": distance(end, position.kings[us ^ 1]),
        "pieces_in_hand": position.hands[us].sum(),
        "king_off_centre": abs(FILE_OF[position.kings[us]] - 4),
    }
