import numpy as np
import pandas as pd
import pytest

from survey.analysis.errors import NotComputable
from survey.analysis.trends import order_effect, slope, trend
from tests.panels import simulated_panel, stored_panel


def strengths(ratings, seed=0):
    codes, raters = pd.factorize(ratings["participant"])
    return pd.Series(np.random.default_rng(seed).normal(size=len(raters))[codes], ratings.index)


def test_raters_who_learn_show_a_widening_gap():
    ratings = simulated_panel((60, 60))
    drift = (ratings["position"] - 1) / 19 * (ratings["condition"] != "human")
    effect = order_effect(ratings.assign(score=ratings["score"] - drift))
    for estimate, truth in ((effect.human, 0), (effect.engines, -1), (effect.gap, 1)):
        low, high = estimate.interval()
        assert low < truth < high
    assert effect.engines.p < 0.001
    assert effect.gap.p < 0.05


def test_with_every_game_rated_the_slope_is_that_of_least_squares():
    ratings = stored_panel()
    x, human = strengths(ratings), ratings["condition"] == "human"
    expected = np.polyfit(x[human], ratings["score"][human], 1)[0]
    assert trend(ratings, x).human.value == pytest.approx(expected)


def test_a_strength_that_does_not_matter_is_seldom_significant():
    panels = (simulated_panel(seed=seed) for seed in range(50))
    p = [slope(r, strengths(r, 1000 + n), {"engine": 1}).p for n, r in enumerate(panels)]
    assert np.mean(np.array(p) < 0.05) <= 0.1
    assert 0.35 < np.median(p) < 0.65


def test_what_is_lacking_is_named():
    ratings = stored_panel()
    assert "do not differ" in str(trend(ratings, ratings["score"] * 0 + 7).gap)
    two = ratings[ratings["participant"] <= "s02"]
    assert "three raters" in str(trend(two, strengths(two)).gap)
    with pytest.raises(NotComputable, match="places in the order"):
        order_effect(ratings)
