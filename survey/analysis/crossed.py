"""Contrasts whose standard errors treat both the raters and the games as samples.

A block is one group's ratings of one condition. A contrast weighs the blocks' means, and

    V = max(V_rater + V_game - V_overlap, V_rater, V_game)

where V_rater and V_game are its variances over raters and over games, and V_overlap is what both
contain. docs/statistics.md has the formulas.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, sparse, special

from survey.analysis.errors import NotComputable, attempt
from survey.analysis.language import gettext as _

Weights = Mapping[str, float]

# A variance below this is rounding error.
NEGLIGIBLE = 1e-14


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    se: float
    df: float

    @property
    def p(self) -> float:
        return float(two_sided_p(self.value / self.se, self.df))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        reach = float(half_width(self.se, self.df, level))
        return self.value - reach, self.value + reach


def two_sided_p(t: float | np.ndarray, df: float | np.ndarray) -> np.ndarray:
    return 2 * special.stdtr(df, -np.abs(t))


def half_width(se: float | np.ndarray, df: float | np.ndarray, level: float) -> np.ndarray:
    return se * special.stdtrit(df, (1 + level) / 2)


class _Term(NamedTuple):
    variance: np.ndarray
    df: float


class _Block:
    """One group's ratings of one condition. `scores` has a column for each replicate."""

    def __init__(self, raters: np.ndarray, games: np.ndarray, scores: np.ndarray) -> None:
        self.raters, self.games, self.size = raters, games, len(scores)
        self.mean = scores.mean(axis=0)
        self.deviations = scores - self.mean

    @cached_property
    def overlap(self) -> _Term:
        """The variance of this block's mean that V_rater and V_game both count.

        In a full block that is the residual. Where cells are empty, raters also differ by the
        games that they happened to see, and games by their raters: so the empty share of the
        block contributes the total variance.
        """
        by_rater, by_game = _indicators(self.raters), _indicators(self.games)
        filled = self.size / (by_rater.shape[0] * by_game.shape[0])
        total = (self.deviations**2).sum(axis=0) / (self.size - 1)
        squares, df = _additive_residual(by_rater, by_game, self.deviations)
        if df == 0:
            return _Term((1 - filled) * total / self.size, self.size - 1)
        return _Term((filled * squares / df + (1 - filled) * total) / self.size, df)


class Panel:
    """Ratings, ready for contrasts. `scores` replaces the column, and may hold many replicates."""

    def __init__(self, ratings: pd.DataFrame, scores: np.ndarray | None = None) -> None:
        values = ratings["score"].to_numpy(float) if scores is None else scores
        values = values[:, None] if values.ndim == 1 else values
        raters, games = (pd.factorize(ratings[column])[0] for column in ("participant", "game"))
        cells: dict = ratings.groupby(["group", "condition"], sort=False).indices
        self._blocks: dict[tuple[str, str], _Block] = {
            key: _Block(raters[rows], games[rows], values[rows]) for key, rows in cells.items()
        }

    def shares(self, conditions: Weights) -> dict[str, float]:
        """Each group's share of the ratings of `conditions`: of the raters, if all rated all."""
        sizes: dict[str, int] = {}
        for (group, condition), block in self._blocks.items():
            if condition in conditions:
                sizes[group] = sizes.get(group, 0) + block.size
        return {group: size / sum(sizes.values()) for group, size in sizes.items()}

    def is_usable(self, group: str, condition: str) -> bool:
        return not isinstance(attempt(self._usable_block, group, condition), NotComputable)

    def contrast(self, groups: Weights, conditions: Weights) -> Estimate:
        value, variance, df = (float(column[0]) for column in self.replicates(groups, conditions))
        if variance < NEGLIGIBLE:
            raise NotComputable(_("The ratings do not vary, so their error cannot be estimated."))
        return Estimate(value, variance**0.5, df)

    def replicates(
        self, groups: Weights, conditions: Weights
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The contrast's value, variance and degrees of freedom in each replicate."""
        if not groups or not conditions:
            raise NotComputable(_("There are no ratings to compare."))
        parts = {
            (group, condition): (w * v, self._usable_block(group, condition))
            for group, w in groups.items()
            for condition, v in conditions.items()
        }
        over_raters = [_clustered([parts[k, c] for c in conditions], "raters") for k in groups]
        over_games = [_clustered([parts[k, c] for k in groups], "games") for c in conditions]
        less_overlap = [
            _Term(-(weight**2) * block.overlap.variance, block.overlap.df)
            for weight, block in parts.values()
        ]
        candidates = [over_raters + over_games + less_overlap, over_raters, over_games]
        variances, dfs = np.array([_satterthwaite(terms) for terms in candidates]).swapaxes(0, 1)
        largest = variances.argmax(axis=0), np.arange(variances.shape[1])
        value = np.sum([weight * block.mean for weight, block in parts.values()], axis=0)
        return value, variances[largest], dfs[largest]

    def _usable_block(self, group: str, condition: str) -> _Block:
        block = self._blocks.get((group, condition))
        if block is None:
            raise NotComputable(_("A condition or group in this comparison has no ratings."))
        if np.ptp(block.raters) == 0:
            raise NotComputable(_("This needs at least two raters in each group compared."))
        if np.ptp(block.games) == 0:
            raise NotComputable(_("This needs at least two rated games in each condition."))
        return block


def _clustered(parts: list[tuple[float, _Block]], by: str) -> _Term:
    """The variance of a weighted sum of block means over their "raters" or their "games"."""
    clusters = np.concatenate([getattr(block, by) for _weight, block in parts])
    influence = np.concatenate([weight * block.deviations / block.size for weight, block in parts])
    totals = _indicators(clusters) @ influence
    count = len(totals)
    return _Term((totals**2).sum(axis=0) * count / (count - 1), count - 1)


def _satterthwaite(terms: list[_Term]) -> tuple[np.ndarray, np.ndarray]:
    variance = np.sum([term.variance for term in terms], axis=0)
    spread = np.sum([term.variance**2 / term.df for term in terms], axis=0)
    return variance, variance**2 / np.maximum(spread, NEGLIGIBLE**2)


def _indicators(labels: np.ndarray) -> sparse.csr_array:
    """A row for each distinct label, with ones at its ratings."""
    rows = np.unique(labels, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))))


def _additive_residual(
    first: sparse.csr_array, second: sparse.csr_array, scores: np.ndarray
) -> tuple[np.ndarray, int]:
    """The residual sum of squares and its degrees of freedom, after fitting both factors."""
    # Sweeping out the factor with more levels leaves a small system for the other.
    many, few = sorted((first, second), key=lambda factor: -factor.shape[0])
    average = sparse.diags_array(1 / many.sum(axis=1)) @ many
    within = scores - many.T @ (average @ scores)
    information = (few @ few.T - (few @ many.T) @ (average @ few.T)).toarray()
    inverse, rank = linalg.pinvh(information, atol=1e-8, return_rank=True)
    totals = few @ within
    squares = (within**2).sum(axis=0) - (totals * (inverse @ totals)).sum(axis=0)
    return np.maximum(squares, 0), len(scores) - many.shape[0] - rank
