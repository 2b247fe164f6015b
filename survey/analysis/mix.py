"""Choosing an engine without knowing who will judge it, as a zero-sum game."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.theory.matrix import Floats, security_strategies, solve_matrix
from survey.analysis.comparisons import Comparer
from survey.analysis.errors import NotComputable
from survey.analysis.language import gettext as _

RESAMPLES = 1000
# Resamples that leave a mean without ratings are dropped. With fewer left, the rest mislead.
FEWEST_RESAMPLES = 800
SEED = 0
# Means of a few whole numbers often tie, and the first engine must not win every tie.
TIE_BREAK = 1e-6
SMALLEST_SHARE = 1e-3

Interval = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Share:
    """An engine's part in the mix, or a group's in the panel."""

    share: float
    interval: Interval | None
    # The fraction of resamples in which it has any part.
    used: float | None


@dataclass(frozen=True, slots=True)
class SafestMix:
    # The mean rating that the mix gets at least, from any group.
    value: float
    # For this very mix, not for one chosen again in each resample.
    interval: Interval | None
    engines: dict[str, Share]
    panel: dict[str, Share]
    # Each engine's mean rating from each group: the payoffs.
    means: dict[str, dict[str, float]]
    resamples: int


def safest_mix(comparer: Comparer) -> SafestMix:
    engines = [engine for engine in comparer.engines if engine in comparer.conditions]
    groups = comparer.groups
    if len(engines) < 2 or len(groups) < 2:
        raise NotComputable(_("This needs ratings of two engines or more, by two groups or more."))
    ratings = comparer.ratings[comparer.ratings["condition"].isin(engines)]
    table = ratings.pivot_table("score", "condition", "group", "mean")
    table = table.reindex(index=engines, columns=groups)
    means = table.to_numpy(float)
    if np.isnan(means).any():
        raise NotComputable(_("This needs every group to have rated every engine."))
    found = solve_matrix(means)

    rng = np.random.default_rng(SEED)
    games = _resampled_means(ratings, engines, groups, rng)
    rows = columns = interval = None
    if len(games):
        rows, columns = security_strategies(games + rng.uniform(0, TIE_BREAK, games.shape))
        interval = _interval((found.row @ games).min(axis=1))
    return SafestMix(
        found.payoff,
        interval,
        _shares(engines, found.row, rows),
        _shares(groups, found.column, columns),
        {engine: {group: table[group][engine] for group in groups} for engine in engines},
        len(games),
    )


def _resampled_means(
    ratings: pd.DataFrame, engines: list[str], groups: list[str], rng: np.random.Generator
) -> Floats:
    """Draw each group's raters and each engine's games again, as both are samples.

    Empty if the data are too few to show their own error.
    """
    means = np.empty((RESAMPLES, len(engines), len(groups)))
    raters, rater_draws = _draws(ratings, "participant", "group", rng)
    games, game_draws = _draws(ratings, "game", "condition", rng)
    scores = ratings["score"].to_numpy(float)
    cells: dict = ratings.groupby(["condition", "group"]).indices
    for (engine, group), cell in cells.items():
        own_raters, row = np.unique(raters[cell], return_inverse=True)
        own_games, column = np.unique(games[cell], return_inverse=True)
        if min(len(own_raters), len(own_games)) < 2:
            return means[:0]
        tables = np.zeros((2, len(own_raters), len(own_games)))
        tables[0, row, column], tables[1, row, column] = scores[cell], 1
        totals, counts = (rater_draws[:, own_raters] @ tables * game_draws[:, own_games]).sum(
            axis=2
        )
        mean = totals / np.where(counts > 0, counts, np.nan)
        means[:, engines.index(engine), groups.index(group)] = mean
    complete = means[~np.isnan(means).any(axis=(1, 2))]
    return complete if len(complete) >= FEWEST_RESAMPLES else means[:0]


def _draws(
    ratings: pd.DataFrame, unit: str, stratum: str, rng: np.random.Generator
) -> tuple[np.ndarray, Floats]:
    """Each rating's unit as a number, and how often each resample draws each unit."""
    numbers = ratings.groupby([stratum, unit]).ngroup().to_numpy()
    sizes = ratings.groupby(stratum)[unit].nunique()
    draws = [rng.multinomial(size, np.full(size, 1 / size), RESAMPLES) for size in sizes]
    return numbers, np.hstack(draws).astype(float)


def _shares(names: list[str], strategy: Floats, resampled: Floats | None) -> dict[str, Share]:
    shares = {}
    for index, name in enumerate(names):
        interval = used = None
        if resampled is not None:
            interval = _interval(resampled[:, index])
            used = float((resampled[:, index] > SMALLEST_SHARE).mean())
        shares[name] = Share(float(strategy[index]), interval, used)
    return shares


def _interval(values: Floats) -> Interval:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)
