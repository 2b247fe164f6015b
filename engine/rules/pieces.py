"""Squares and pieces: how they move, and what each format calls them.

Both are spelled as in USI. A square is "7g". A piece is "P" or "+P" for Black and "p" or "+p"
for White; its kind is the capital form.
"""

from engine.rules.record import Side

RANK_LETTERS = "abcdefghi"
WIDE_DIGITS = "１２３４５６７８９"
KANJI_DIGITS = "一二三四五六七八九"

SQUARE_AT = {
    (file, rank): f"{file}{RANK_LETTERS[rank - 1]}"
    for file in range(1, 10)
    for rank in range(1, 10)
}
COORDINATES = {square: place for place, square in SQUARE_AT.items()}
DIGITS = {square: f"{file}{rank}" for square, (file, rank) in COORDINATES.items()}
SQUARE_OF_DIGITS = {digits: square for square, digits in DIGITS.items()}
# The board as a diagram shows it: from the top rank down, each from file 9 to file 1.
ROWS = [[SQUARE_AT[file, rank] for file in range(9, 0, -1)] for rank in range(1, 10)]

OPPONENT: dict[Side, Side] = {"b": "w", "w": "b"}
HAND_KINDS = "RBGSNLP"
PROMOTABLE = frozenset("RBSNLP")
FULL_SET = {"K": 2, "R": 2, "B": 2, "G": 4, "S": 4, "N": 4, "L": 4, "P": 18}

CSA_NAMES = {
    "P": "FU", "L": "KY", "N": "KE", "S": "GI", "G": "KI", "B": "KA", "R": "HI", "K": "OU",
    "+P": "TO", "+L": "NY", "+N": "NK", "+S": "NG", "+B": "UM", "+R": "RY",
}  # fmt: skip
KANJI_NAMES = {
    "P": "歩", "L": "香", "N": "桂", "S": "銀", "G": "金", "B": "角", "R": "飛", "K": "玉",
    "+P": "と", "+L": "成香", "+N": "成桂", "+S": "成銀", "+B": "馬", "+R": "龍",
}  # fmt: skip
ONE_KANJI_NAMES = KANJI_NAMES | {"+L": "杏", "+N": "圭", "+S": "全"}
KIND_OF_CSA = {name: kind for kind, name in CSA_NAMES.items()}
KIND_OF_KANJI = {
    name: kind for names in (KANJI_NAMES, ONE_KANJI_NAMES) for kind, name in names.items()
} | {"王": "K", "竜": "+R", "个": "+P"}

_ENGLISH = {"P": "pawn", "L": "lance", "N": "knight", "S": "silver", "B": "bishop", "R": "rook"}
ENGLISH_NAMES = (
    _ENGLISH
    | {"G": "gold", "K": "king"}
    | {f"+{kind}": f"promoted {name}" for kind, name in _ENGLISH.items()}
)
SIDE_NAMES = {"b": "Black", "w": "White"}


def piece_of(side: Side, kind: str) -> str:
    return kind if side == "b" else kind.lower()


def owner(piece: str) -> Side:
    return "b" if piece.isupper() else "w"


def ranks_ahead(side: Side, square: str) -> int:
    """How many ranks lie between a square and the far edge: 0 on the last rank."""
    rank = COORDINATES[square][1]
    return rank - 1 if side == "b" else 9 - rank


def may_promote(side: Side, kind: str, origin: str, target: str) -> bool:
    return kind in PROMOTABLE and min(ranks_ahead(side, origin), ranks_ahead(side, target)) < 3


def is_stranded(side: Side, kind: str, square: str) -> bool:
    """Whether a piece on this square could never move again."""
    return kind in ("P", "L", "N") and ranks_ahead(side, square) < (2 if kind == "N" else 1)


# A direction is (files, ranks) as Black sees it, so that forward is -1.
_FORWARD = [(0, -1)]
_STRAIGHT = [(0, -1), (0, 1), (-1, 0), (1, 0)]
_DIAGONAL = [(-1, -1), (1, -1), (-1, 1), (1, 1)]
_GOLD = [*_STRAIGHT, (-1, -1), (1, -1)]
_STEPS = {
    "P": _FORWARD,
    "N": [(-1, -2), (1, -2)],
    "S": _FORWARD + _DIAGONAL,
    "K": _STRAIGHT + _DIAGONAL,
    "+B": _STRAIGHT,
    "+R": _DIAGONAL,
} | dict.fromkeys(["G", "+P", "+L", "+N", "+S"], _GOLD)
_SLIDES = {"L": _FORWARD, "B": _DIAGONAL, "+B": _DIAGONAL, "R": _STRAIGHT, "+R": _STRAIGHT}


def _rays(piece: str, square: str) -> list[list[str]]:
    file, rank = COORDINATES[square]
    facing = 1 if owner(piece) == "b" else -1
    rays = []
    for directions, reach in ((_STEPS, 1), (_SLIDES, 8)):
        for files, ranks in directions.get(piece.upper(), []):
            places = [(file + files * n, rank + ranks * n * facing) for n in range(1, reach + 1)]
            rays.append([SQUARE_AT[place] for place in places if place in SQUARE_AT])
    return [ray for ray in rays if ray]


# RAYS[piece][square]: the lines along which it moves on an empty board, nearest square first.
RAYS = {
    piece: {square: _rays(piece, square) for square in COORDINATES}
    for kind in CSA_NAMES
    for piece in (kind, kind.lower())
}
