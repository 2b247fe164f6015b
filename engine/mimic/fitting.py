"""Fitting all that comes after the networks to people's recorded choices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.learning.examples import PHASES
from engine.mimic import check
from engine.mimic.caution import Hindsight, fit_caution
from engine.mimic.leanings import KING_MOVE, ROOK_SWING, SHAPE
from engine.mimic.model import Model

# Of the priors. What was fitted before moves only as far as the new games are sure of.
_FIRST_SPREAD, _LATER_SPREAD = 1, 0.15
# Caution and leanings each disturb the other, so they are fitted in turn.
_TURNS = 3
# The next two are tuned on self-play, where errors add up as they cannot in people's positions.
# By phase, blunders for each of people's: early ones make a game too lopsided to have late ones.
_ALLOWANCE = (0.88, 1.15, 1.12)
# A drawn plan always holds a piece back, but cannot always move it. So both get a push.
_PUSH = np.zeros(SHAPE)
_PUSH[0, KING_MOVE], _PUSH[0, ROOK_SWING], _PUSH[1, ROOK_SWING] = 0.25, 0.5, 0.15


class Choice(NamedTuple):
    candidates: check.Candidates
    kinds: np.ndarray
    phase: int
    chosen: int


def fit_to_choices(
    model: Model, choices: Sequence[Choice], hindsight: Sequence[Sequence[Hindsight]]
) -> Model:
    """`hindsight` is by phase. Without it, that phase's caution and leanings stay as they are."""
    spread = _LATER_SPREAD if model.check.any() else _FIRST_SPREAD
    pairs = [(each.candidates, each.chosen) for each in choices]
    weights = check.fit_check(pairs, model.check, spread)
    temper, leanings = model.temper, model.leanings.astype(float)
    for phase, positions in enumerate(hindsight):
        in_phase = [each for each in choices if each.phase == phase]
        _, sharpness = temper.of_phase(phase)
        for _ in range(_TURNS if positions and in_phase else 0):
            caution = fit_caution(positions, weights, leanings[phase], sharpness, _ALLOWANCE[phase])
            temper = temper._replace(**{f"{PHASES[phase]}_caution": caution})
            leanings[phase] = fit_leanings(in_phase, weights, caution, sharpness) + _PUSH[phase]
    return replace(model, check=weights, leanings=leanings, temper=temper)


def fit_leanings(
    choices: Sequence[Choice], weights: np.ndarray, caution: float, sharpness: float
) -> np.ndarray:
    """At their likeliest, each kind of move is drawn about as often as it was chosen."""
    logits = [
        sharpness * each.candidates.logits(weights, caution) + each.candidates.log_counts
        for each in choices
    ]
    kinds = [sharpness * each.kinds for each in choices]
    return check.fit_weights(logits, kinds, [each.chosen for each in choices], _LATER_SPREAD)
