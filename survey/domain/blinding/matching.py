"""Drawing, for each other condition, the games that look most like the human ones."""

import math
from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from survey.domain.blinding.check import clues_by_condition
from survey.domain.blinding.clues import Clues, clues_of
from survey.domain.errors import DomainError
from survey.domain.games import provenance, selection
from survey.domain.games.cutting import current_cut
from survey.domain.study.lock import lock_draft
from survey.models import HUMAN, Condition, Game, Study

# What each difference costs, in moves of difference in length.
MISMATCH_COSTS = {
    "short": 100,
    "mate": 40,
    "won": 40,
    "entering_king": 40,
    "irregular_ending": 100,
    "handicap": 200,
}
COST_OF_TWICE_THE_LOSS = 40
COST_OF_A_REPEAT = 60


def match_to_humans(study: Study) -> list[Condition]:
    """Choose each other condition's games again. Returns the conditions that had a choice."""
    rated = clues_by_condition(study)
    humans = next((games for condition, games in rated.items() if condition.key == HUMAN), None)
    if not humans:
        raise DomainError(_("Choose the human games first: the others are matched to them."))
    cut = current_cut(study)
    taken = list(humans)
    draws = {}
    for condition in study.conditions.exclude(key=HUMAN):
        games = condition.games.exclude(role=Game.Role.PRACTICE).defer("notation")
        candidates = [clues_of(game, study.judged_side, cut) for game in games]
        if len(candidates) > condition.planned_games:
            models = list(islice(cycle(humans), condition.planned_games))
            chosen = closest(models, candidates, taken)
            draws[condition] = [seen.game.pk for seen in chosen], len(candidates)
        else:
            chosen = rated.get(condition, [])
        taken += chosen
    if not draws:
        raise DomainError(
            _("No condition has spare games to choose from. Generate or upload more first.")
        )
    with transaction.atomic():
        locked = lock_draft(study)
        for condition, (ids, count) in draws.items():
            labels = selection.labels(selection.replace_rated(locked, condition, ids))
            provenance.note(
                locked, "match", condition=condition.key, games=labels, candidates=count
            )
    return list(draws)


def closest(
    models: Sequence[Clues], candidates: Sequence[Clues], taken: Sequence[Clues]
) -> list[Clues]:
    """A candidate for each model, at the least total cost.

    Candidates that resemble one another, or a game already `taken`, are avoided.
    """
    from scipy.optimize import linear_sum_assignment

    # Strength counts only if known for all, or unmeasured games would look the best matches.
    measured = all(seen.game.losses is not None for seen in (*models, *candidates))
    costs = np.array([[_cost(model, seen, measured) for seen in candidates] for model in models])
    repeats = np.array([any(map(seen.resembles, taken)) for seen in candidates])
    surplus = _surplus_rows(candidates, len(models))
    while True:
        rows = np.vstack([costs + COST_OF_A_REPEAT * repeats, *surplus])
        picks = linear_sum_assignment(rows)[1][: len(models)]
        chosen = [candidates[pick] for pick in picks]
        clashes = [
            pick
            for place, pick in enumerate(picks)
            if any(map(chosen[place].resembles, chosen[:place]))
        ]
        if repeats[clashes].all():
            return chosen
        repeats[clashes] = True


def _surplus_rows(candidates: Sequence[Clues], wanted: int) -> list[np.ndarray]:
    """Rows that take up the unchosen games, so that the chosen ones keep the mix of books."""
    if not all(seen.game.generated for seen in candidates):
        return []
    short = np.array([_has_short_book(seen.game) for seen in candidates])
    spare_short, spare_long = short.sum() - (wanted + 1) // 2, (~short).sum() - wanted // 2
    if min(spare_short, spare_long) < 0:
        return []
    return [np.where(short, 0, np.inf)] * spare_short + [np.where(short, np.inf, 0)] * spare_long


def _has_short_book(game: Game) -> bool:
    """Self-play gives its odd games the short book, and its even games the long one."""
    return str(game.provenance.get("GAME")).endswith(tuple("13579"))


def _cost(model: Clues, other: Clues, measured: bool) -> float:
    cost = float(abs(model.length - other.length))
    for field, penalty in MISMATCH_COSTS.items():
        wanted = getattr(model, field)
        cost += penalty * (wanted is not None and wanted != getattr(other, field))
    if measured and model.loss and other.loss:
        cost += COST_OF_TWICE_THE_LOSS * abs(math.log2(model.loss / other.loss))
    if measured and model.played_on is not None and other.played_on is not None:
        cost += abs(model.played_on - other.played_on)
    return cost
