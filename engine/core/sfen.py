"""Positions to and from SFEN. Nothing reaches compiled code that the rules have not checked."""

import numpy as np

from engine.core.geometry import CELLS, SQUARES
from engine.core.moves import square_name
from engine.core.pieces import BLACK, KING, LETTERS, PAWN, PROMOTED, ROOK, WHITE, make_piece
from engine.core.position import Position, empty_position, set_up
from engine.rules import position as rules
from engine.rules.errors import BadPositionError

_NAMES = {square: square_name(square) for square in SQUARES.tolist()}
_SYMBOLS = {
    make_piece(colour, kind + PROMOTED * promoted): "+" * promoted + letters[kind]
    for colour, letters in ((BLACK, LETTERS), (WHITE, LETTERS.lower()))
    for kind in range(PAWN, KING + 1)
    for promoted in range(1 + (kind <= ROOK))
}
_PIECES = {symbol: piece for piece, symbol in _SYMBOLS.items()}
_HELD = [(colour, kind) for colour in (BLACK, WHITE) for kind in range(PAWN, KING)]


def parse_sfen(sfen: str) -> tuple[Position, int]:
    """The position and its move number. A king may be missing, as in a mating problem."""
    try:
        read = rules.Position.from_sfen(sfen)
    except BadPositionError as error:
        raise BadPositionError(f"invalid position {sfen[:200]!r}: {error}") from None
    squares, hands = np.zeros(CELLS, np.uint8), np.zeros((2, KING), np.uint8)
    squares[SQUARES] = [_PIECES.get(read.board.get(name, ""), 0) for name in _NAMES.values()]
    for place in _HELD:
        hands[place] = read.hands[_SYMBOLS[make_piece(*place)]]
    position = empty_position()
    set_up(position, squares, hands, "bw".index(read.turn))
    return position, int([*sfen.split(), "1"][3])


def format_sfen(position: Position, move_number: int) -> str:
    squares, hands = position["squares"].tolist(), position["hands"].tolist()
    plain = rules.Position(turn="b" if position["turn"] == BLACK else "w")
    plain.board = {name: _SYMBOLS[squares[at]] for at, name in _NAMES.items() if squares[at]}
    for colour, kind in _HELD:
        plain.hands[_SYMBOLS[make_piece(colour, kind)]] = hands[colour][kind]
    return f"{plain.sfen().removesuffix(' 1')} {move_number}"
