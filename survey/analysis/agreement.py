"""Krippendorff's alpha, with a bootstrap interval."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from survey.analysis.errors import NotComputable
from survey.analysis.language import gettext as _

if TYPE_CHECKING:
    import pandas as pd

Level = Literal["nominal", "ordinal"]

RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Agreement:
    alpha: float | None
    # The 95% interval; None with a single unit, which cannot be resampled.
    low: float | None
    high: float | None
    units: int

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)


def krippendorff_alpha(
    units: Iterable[Iterable[int | str]], level: Level = "nominal", seed: int = 0
) -> Agreement:
    """Agreement on `units`, each the values that its judges gave. Units are resampled."""
    judged = [values for unit in units if len(values := list(unit)) > 1]
    if not judged:
        raise NotComputable(_("Nothing has been judged by two people yet."))
    domain = sorted({value for values in judged for value in values})
    if len(domain) == 1:
        raise NotComputable(_("Every judgement is the same, so agreement cannot be measured."))

    # Units with the same counts are interchangeable, which keeps the bootstrap small.
    counts, frequency = np.unique(
        [[values.count(value) for value in domain] for values in judged], axis=0, return_counts=True
    )
    pairs = counts[:, :, None] * (counts[:, None, :] - np.eye(len(domain)))
    coincidences = pairs / (counts.sum(axis=1) - 1)[:, None, None]
    alpha = float(_alpha(np.tensordot(frequency[None], coincidences, 1), level)[0])
    if len(judged) == 1:
        return Agreement(alpha, None, None, 1)

    draws = np.random.default_rng(seed).multinomial(len(judged), frequency / len(judged), RESAMPLES)
    resampled = _alpha(np.tensordot(draws, coincidences, 1), level)
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return Agreement(alpha, float(low), float(high), len(judged))


def rater_agreement(ratings: "pd.DataFrame", group: str | None = None) -> Agreement:
    """How far a group's raters, or all of them, agree on each game's score."""
    if group is not None:
        ratings = ratings[ratings["group"] == group]
    return krippendorff_alpha(
        (s.tolist() for _game, s in ratings.groupby("game")["score"]), "ordinal"
    )


def _alpha(coincidences: np.ndarray, level: Level) -> np.ndarray:
    """Alpha of each matrix in a stack; NaN for one that holds a single value."""
    totals = coincidences.sum(axis=2)
    if level == "ordinal":
        midranks = totals.cumsum(axis=1) - totals / 2
        distance = (midranks[:, :, None] - midranks[:, None, :]) ** 2
    else:
        distance = 1 - np.eye(totals.shape[1])
    observed = (coincidences * distance).sum(axis=(1, 2))
    expected = (totals[:, :, None] * totals[:, None, :] * distance).sum(axis=(1, 2))
    with np.errstate(invalid="ignore"):
        return 1 - observed * (totals.sum(axis=1) - 1) / expected
