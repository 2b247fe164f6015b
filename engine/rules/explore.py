"""Trying moves on a board, for pages that let people do so. Needs no compiled code."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.rules.notation import japanese_move, western_move
from engine.rules.position import Position
from engine.rules.record import START_SFEN, Side
from engine.rules.referee import check_move


@dataclass(frozen=True, slots=True)
class NotatedMove:
    usi: str
    japanese: str
    western: str


@dataclass(frozen=True, slots=True)
class Exploration:
    """Where some moves lead, and what can be played there."""

    sfen: str
    turn: Side
    in_check: bool
    played: tuple[NotatedMove, ...]
    legal: tuple[NotatedMove, ...]


def explore(moves: Iterable[str] = (), start_sfen: str = START_SFEN) -> Exploration:
    """Play USI moves from anyone. Raises `InputError` for a bad move or position."""
    position = Position.from_sfen(start_sfen)
    played: list[NotatedMove] = []
    previous = None
    for number, move in enumerate(moves, 1):
        check_move(position, move, number)
        played.append(_notated(position, move, previous))
        position.play(move)
        previous = move
    return Exploration(
        sfen=position.sfen(),
        turn=position.turn,
        in_check=position.in_check(position.turn),
        played=tuple(played),
        legal=tuple(_notated(position, move, previous) for move in sorted(position.legal_moves())),
    )


def _notated(position: Position, move: str, previous: str | None) -> NotatedMove:
    return NotatedMove(move, japanese_move(position, move, previous), western_move(position, move))
