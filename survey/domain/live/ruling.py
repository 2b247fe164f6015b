"""What the rules make of a move in a live game."""

from dataclasses import dataclass, field
from functools import cache

from django.utils.translation import gettext as _

from engine.rules.notation import japanese_move, western_move
from engine.rules.pieces import OPPONENT
from engine.rules.referee import Outcome, Referee
from survey.domain.trials.errors import InvalidFieldsError

# As USI writes them.
RESIGN, DECLARE = "resign", "win"


@dataclass(frozen=True)
class Ruling:
    outcome: Outcome | None
    # Empty for a resignation or a declaration, which move no piece.
    notation: dict[str, str] = field(default_factory=dict)
    in_check: bool = False
    # What may be played next, with spaces between.
    legal: str = ""


def rule(moves: list[str], move: str) -> Ruling:
    """Refuses an illegal move. Unlike at a tournament it does not lose: no engine makes one."""
    referee = Referee(moves)
    position = referee.position
    if move == RESIGN:
        return Ruling(Outcome(OPPONENT[referee.turn], "resign"))
    if move == DECLARE and referee.can_declare():
        return Ruling(Outcome(referee.turn, "declaration"))
    if move == DECLARE or position.fault(move):
        raise InvalidFieldsError({"move": _("%(move)s is not legal here.") % {"move": move}})
    notation = {
        "japanese": japanese_move(position, move, moves[-1] if moves else None),
        "western": western_move(position, move),
    }
    referee.play(move)
    return Ruling(referee.outcome(), notation, position.in_check(position.turn), _legal(referee))


@cache
def first_moves() -> str:
    return _legal(Referee())


def _legal(referee: Referee) -> str:
    return " ".join([*referee.legal_moves(), *([DECLARE] if referee.can_declare() else [])])
