"""One rule for where every game stops, so that neither its length nor its ending tells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from django.db import transaction
from django.utils.translation import gettext as _

from survey.domain.errors import DomainError
from survey.domain.games import provenance
from survey.domain.study.lock import lock_draft
from survey.models import Game, Study

# Fewer moves than this are all opening book, and leave nothing to judge.
FEWEST_SHOWN = 20
CLOSING_MOVES = 10


@dataclass(frozen=True)
class Cut:
    """Show only the `first` so many moves, or leave the `last` so many off."""

    rule: Literal["first", "last"]
    moves: int

    def shown_of(self, length: int) -> int:
        wanted = self.moves if self.rule == "first" else length - self.moves
        return min(length, max(wanted, FEWEST_SHOWN))


def current_cut(study: Study) -> Cut | None:
    cuts = [step for step in study.provenance if step.get("step") == "cut"]
    return Cut(cuts[-1]["rule"], cuts[-1]["moves"]) if cuts and cuts[-1]["rule"] else None


def suggested_cut(lengths: Sequence[int]) -> Cut:
    """The latest move at which even the shortest game is still some way from its end."""
    return Cut("first", max(FEWEST_SHOWN, min(lengths, default=0) - CLOSING_MOVES))


@transaction.atomic
def cut_games(study: Study, cut: Cut | None) -> provenance.Step:
    """Cut the chosen games, and any chosen later; None restores them. No move is deleted."""
    if cut and cut.rule == "first" and cut.moves < FEWEST_SHOWN:
        raise DomainError(_("Show at least %d moves of each game.") % FEWEST_SHOWN)
    locked = lock_draft(study)
    provenance.note(locked, "cut", rule=cut and cut.rule, moves=cut and cut.moves)
    apply_cut(locked)
    return locked.provenance[-1]


def apply_cut(locked: Study) -> None:
    """Bring the games in line with the study's rule, after either has changed."""
    cut = current_cut(locked)
    locked.games.filter(cut_at__isnull=False).update(cut_at=None)
    if cut:
        chosen = list(locked.games.exclude(role=Game.Role.POOL).only("length", "study"))
        for game in chosen:
            game.cut_at = cut.shown_of(game.length)
        Game.objects.bulk_update(chosen, ["cut_at"], batch_size=100)
