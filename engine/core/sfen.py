"""Positions to and from SFEN. Nothing reaches compiled code without passing the checks here."""

import re
from collections import Counter

import numpy as np

from engine.core.attacks import in_check
from engine.core.errors import InvalidPositionError
from engine.core.geometry import CELLS, FILE_OF, SQUARES, is_stranded, make_square
from engine.core.moves import square_name
from engine.core.pieces import (
    BISHOP,
    BLACK,
    EMPTY,
    GOLD,
    IN_A_SET,
    KING,
    KNIGHT,
    LANCE,
    LETTERS,
    PAWN,
    PROMOTED,
    ROOK,
    SILVER,
    WHITE,
    colour_of,
    kind_of,
    make_piece,
    unpromoted,
)
from engine.core.position import Position, empty_position, set_up

_CELL = r"[1-9]|\+[PLNSBRplnsbr]|[PLNSBRGKplnsbrgk]"
_HELD = r"([1-9][0-9]?)?([PLNSBRGplnsbrg])"
_HAND_ORDER = (ROOK, BISHOP, GOLD, SILVER, KNIGHT, LANCE, PAWN)
_NAMES = ("", "pawn", "lance", "knight", "silver", "bishop", "rook", "gold", "king")


def parse_sfen(sfen: str) -> tuple[Position, int]:
    """The position and its move number. A king may be missing, as in a mating problem."""
    try:
        return _parse(sfen.split())
    except InvalidPositionError as error:
        raise InvalidPositionError(f"invalid position {sfen[:200]!r}: {error}") from None


def format_sfen(position: Position, move_number: int) -> str:
    squares, hands = position["squares"].tolist(), position["hands"].tolist()
    board = "/".join(
        "".join(_symbol(squares[make_square(file, rank)]) for file in reversed(range(9)))
        for rank in range(9)
    )
    held = "".join(
        f"{count if count > 1 else ''}{_symbol(make_piece(colour, kind))}"
        for colour in (BLACK, WHITE)
        for kind in _HAND_ORDER
        if (count := hands[colour][kind])
    )
    board = re.sub(r"\.+", lambda gap: str(len(gap[0])), board)
    return f"{board} {'bw'[position['turn']]} {held or '-'} {move_number}"


def _symbol(piece: int) -> str:
    if piece == EMPTY:
        return "."
    symbol = "+" * (kind_of(piece) > KING) + LETTERS[unpromoted(kind_of(piece))]
    return symbol if colour_of(piece) == BLACK else symbol.lower()


def _piece(symbol: str) -> int:
    kind = LETTERS.index(symbol[-1].upper()) + PROMOTED * symbol.startswith("+")
    return make_piece(WHITE if symbol.islower() else BLACK, kind)


def _parse(fields: list[str]) -> tuple[Position, int]:
    if len(fields) not in (3, 4):
        raise InvalidPositionError("SFEN has a board, a side to move, hands and a move number")
    board, side, held, number = [*fields, "1"][:4]
    if side not in ("b", "w"):
        raise InvalidPositionError("the side to move must be b or w")
    if not re.fullmatch(r"[0-9]{1,9}", number):
        raise InvalidPositionError("the move number must be a whole number")
    squares, hands = _parse_board(board), _parse_hands(held)
    _check_placement(squares)
    _check_counts(squares, hands)
    hand_table = np.zeros((2, KING), np.uint8)
    for piece, count in hands.items():
        hand_table[colour_of(piece), kind_of(piece)] = count

    turn = "bw".index(side)
    position, passed = empty_position(), empty_position()
    set_up(passed, np.array(squares, np.uint8), hand_table, turn ^ 1)
    if in_check(passed):
        raise InvalidPositionError("the side that has just moved is in check")
    set_up(position, np.array(squares, np.uint8), hand_table, turn)
    return position, int(number)


def _parse_board(board: str) -> list[int]:
    rows = board.split("/")
    if len(rows) != 9:
        raise InvalidPositionError(f"the board has {len(rows)} ranks, not 9")
    squares = [EMPTY] * CELLS
    for rank, row in enumerate(rows):
        if stray := re.sub(_CELL, "", row):
            raise InvalidPositionError(f"rank {rank + 1} holds {stray[0]!r}, which is no piece")
        pieces: list[int] = []
        for cell in re.findall(_CELL, row):
            pieces += [EMPTY] * int(cell) if cell.isdigit() else [_piece(cell)]
        if len(pieces) != 9:
            raise InvalidPositionError(f"rank {rank + 1} has {len(pieces)} squares, not 9")
        for file, piece in enumerate(reversed(pieces)):
            squares[make_square(file, rank)] = piece
    return squares


def _parse_hands(held: str) -> Counter[int]:
    if held != "-" and re.sub(_HELD, "", held):
        raise InvalidPositionError(f"{held[:40]!r} is not a list of pieces in hand")
    hands: Counter[int] = Counter()
    for count, symbol in re.findall(_HELD, held):
        hands[_piece(symbol)] += int(count or 1)
    return hands


def _check_placement(squares: list[int]) -> None:
    pawn_files = set()
    for square in SQUARES.tolist():
        piece = squares[square]
        if piece != EMPTY and is_stranded(colour_of(piece), kind_of(piece), square):
            name = _NAMES[kind_of(piece)]
            raise InvalidPositionError(f"the {name} on {square_name(square)} could never move")
        if kind_of(piece) == PAWN:
            if (piece, FILE_OF[square]) in pawn_files:
                raise InvalidPositionError(f"one side has two pawns on file {FILE_OF[square] + 1}")
            pawn_files.add((piece, FILE_OF[square]))


def _check_counts(squares: list[int], hands: Counter[int]) -> None:
    if any(squares.count(make_piece(colour, KING)) > 1 for colour in (BLACK, WHITE)):
        raise InvalidPositionError("one side has two kings")
    kinds = Counter(unpromoted(kind_of(piece)) for piece in [*squares, *hands.elements()])
    for kind, most in IN_A_SET.items():
        if kinds[kind] > most:
            raise InvalidPositionError(f"it has {kinds[kind]} {_NAMES[kind]}s; a set has {most}")
