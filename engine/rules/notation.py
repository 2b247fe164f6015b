"""Moves as people write them: ▲７六歩 by the Japan Shogi Association's rules, and P-76."""

from collections.abc import Iterable, Iterator

from engine.rules.pieces import (
    COORDINATES,
    DIGITS,
    KANJI_DIGITS,
    KANJI_NAMES,
    WIDE_DIGITS,
    may_promote,
)
from engine.rules.position import Position
from engine.rules.record import Record, Side

MARKS = {"b": "▲", "w": "△"}
# Two of these may both stand to one side of the target, so 左 and 右 compare them with each other.
LONG_RANGE = frozenset(["R", "B", "+R", "+B"])

Step = tuple[Position, str, str | None]


def japanese_notation(record: Record) -> list[str]:
    return [japanese_move(*step) for step in steps(record.start_sfen, record.moves)]


def western_notation(record: Record) -> list[str]:
    return [western_move(*step[:2]) for step in steps(record.start_sfen, record.moves)]


def steps(start_sfen: str, moves: Iterable[str]) -> Iterator[Step]:
    """Each move, with the position before it and the move before it. The position is reused."""
    position = Position.from_sfen(start_sfen)
    previous = None
    for move in moves:
        if previous:
            position.play(previous)
        yield position, move, previous
        previous = move


def japanese_move(position: Position, move: str, previous: str | None = None) -> str:
    kind = position.kind_moved(move)
    promotion = _promotion(position, move, taken="成", declined="不成")
    return (
        f"{MARKS[position.turn]}{japanese_target(move, previous)}{KANJI_NAMES[kind]}"
        f"{relative_words(position, move)}{promotion}"
    )


def japanese_target(move: str, previous: str | None) -> str:
    if previous and previous[2:4] == move[2:4]:
        return "同　"
    file, rank = COORDINATES[move[2:4]]
    return WIDE_DIGITS[file - 1] + KANJI_DIGITS[rank - 1]


def western_move(position: Position, move: str) -> str:
    """Hosking's notation: P-76, Bx22+, S*45, G69-58, Nx53=."""
    kind, target = position.kind_moved(move), move[2:4]
    if move[1] == "*":
        return f"{kind}*{DIGITS[target]}"
    origin = DIGITS[move[:2]] if len(position.origins(kind, target)) > 1 else ""
    action = "x" if target in position.board else "-"
    promotion = _promotion(position, move, taken="+", declined="=")
    return f"{kind}{origin}{action}{DIGITS[target]}{promotion}"


def relative_words(position: Position, move: str) -> str:
    """What tells this piece from others of its kind that reach the square: 打, 上, 右, 左引…"""
    side, kind = position.turn, position.kind_moved(move)
    origin, target = move[:2], move[2:4]
    rivals = [square for square in position.origins(kind, target) if square != origin]
    if not rivals:
        return ""
    if move[1] == "*":
        return "打"
    own_motion = motion(side, origin, target)
    if all(motion(side, rival, target) != own_motion for rival in rivals):
        return own_motion
    if kind in LONG_RANGE:
        return flank(side, origin, rivals[0])
    own_flank = flank(side, origin, target)
    if not own_flank:
        return "直"
    if all(flank(side, rival, target) != own_flank for rival in rivals):
        return own_flank
    return own_flank + own_motion


def motion(side: Side, origin: str, target: str) -> str:
    """上 forward, 引 back or 寄 sideways."""
    if origin[1] == target[1]:
        return "寄"
    return "上" if (target[1] < origin[1]) == (side == "b") else "引"


def flank(side: Side, square: str, other: str) -> str:
    """Whether `square` is 左 or 右 of `other` as the player sees it; nothing on the same file."""
    if square[0] == other[0]:
        return ""
    return "左" if (square[0] > other[0]) == (side == "b") else "右"


def could_promote(position: Position, move: str) -> bool:
    return move[1] != "*" and may_promote(
        position.turn, position.kind_moved(move), move[:2], move[2:4]
    )


def _promotion(position: Position, move: str, taken: str, declined: str) -> str:
    if move.endswith("+"):
        return taken
    return declined if could_promote(position, move) else ""
