from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from survey.analysis.errors import NotComputable
from survey.analysis.power import plan
from survey.analysis.simulation import Variances, deviations, estimate_variances
from tests.panels import simulated_panel, stored_panel


def test_a_large_design_has_the_chances_that_normal_theory_gives():
    se = (2 * (0.25 / 30 + 0.1 / 40 + 1 / 1200)) ** 0.5
    found = plan([20, 20], 30, engines=1, difference=0.3)
    assert found.power == pytest.approx(stats.norm.sf(2 - 0.3 / se), abs=0.04)
    assert found.equivalence == pytest.approx(2 * stats.norm.cdf(0.5 / se - 1.67) - 1, abs=0.04)
    assert found.precision == pytest.approx(2 * se, rel=0.03)


def test_the_papers_design_seldom_shows_equivalence_and_games_help_more_than_raters():
    paper = plan([5, 6], 5)
    assert paper.equivalence < 0.03
    assert paper.power < plan([10, 12], 5).power < plan([5, 6], 10).power
    assert paper.power < plan([5, 6], 15, subset=5).power


@pytest.mark.parametrize("subset", [None, 10])
def test_a_pilot_gives_back_the_variances_that_made_it(subset):
    truth = Variances(rater=0.4, game=0.2, rater_by_condition=0.15, residual=0.7)
    ratings = simulated_panel((150, 150), games=40, subset=subset)
    ratings["score"] = deviations(ratings, truth, 1, np.random.default_rng(2))[:, 0]
    assert astuple(estimate_variances(ratings)) == pytest.approx(astuple(truth), rel=0.25)


def test_impossible_plans_are_refused():
    with pytest.raises(NotComputable, match="two raters"):
        plan([1, 0], 5)
    with pytest.raises(NotComputable, match="at most 80,000"):
        plan([2000], 500)
    with pytest.raises(NotComputable, match="do not vary"):
        plan([5], 5, variances=Variances(0, 0, 0, 0))
    with pytest.raises(NotComputable, match="pilot"):
        estimate_variances(stored_panel().query("participant == 's01'"))
