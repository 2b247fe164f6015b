"""Learns, from a study's confirmed codes, where the first pass goes wrong for its writers."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from survey.coding.first_pass import first_pass
from survey.coding.fragments import Fragment, FragmentSpace, fragments
from survey.coding.rules import Evidence, read

_RIDGE_PENALTY = 0.3


class Corrections:
    """Ridge regression of what people chose, less what the first pass said.

    It has no intercept, so a text that resembles no example is left as the first pass has it.
    """

    def __init__(self, texts: Sequence[str], chosen: Sequence[frozenset[str]]) -> None:
        said = [{each.category: each.strength for each in first_pass(text)} for text in texts]
        self._categories = sorted({key for keys in (*chosen, *said) for key in keys})
        self._space = FragmentSpace([_features(text) for text in texts])
        errors = [
            [(key in keys) - min(strengths.get(key, 0.0), 1.0) for key in self._categories]
            for keys, strengths in zip(chosen, said, strict=True)
        ]
        model = Ridge(alpha=_RIDGE_PENALTY, fit_intercept=False).fit(self._space.vectors, errors)
        self._weights: np.ndarray = model.coef_

    def adjust(self, text: str) -> list[Evidence]:
        """What to add to each category's strength."""
        scores = self._space.scores(_features(text), self._weights)
        return [
            Evidence(key, score.value, score.spans)
            for key, score in zip(self._categories, scores, strict=True)
        ]


def _features(text: str) -> list[Fragment]:
    # What the rules said is a feature too, so that a study can learn to overrule them wholesale.
    verdicts = [each.category for each in read(text).evidence] or ["none"]
    return [*((f"rule:{verdict}", None) for verdict in verdicts), *fragments(text)]
