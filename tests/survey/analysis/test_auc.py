import numpy as np
import pytest
from scipy import stats

from survey.analysis.auc import Auc, auc, auc_by_rater
from tests.panels import simulated_panel, stored_panel


def by_scipy(ratings, engines):
    human = ratings.loc[ratings["condition"] == "human", "score"]
    engine = ratings.loc[ratings["condition"].isin(engines), "score"]
    return stats.mannwhitneyu(human, engine).statistic / (len(human) * len(engine))


@pytest.mark.parametrize("engines", [["noise"], ["proposed", "noise", "depth-only"]])
def test_auc_agrees_with_scipy_overall_by_group_and_by_rater(engines):
    ratings = stored_panel().sample(frac=0.85, random_state=0)
    assert auc(ratings, engines).value == pytest.approx(by_scipy(ratings, engines))
    for group, theirs in ratings.groupby("group"):
        assert auc(ratings, engines, group).value == pytest.approx(by_scipy(theirs, engines))
    expected = {name: by_scipy(theirs, engines) for name, theirs in ratings.groupby("participant")}
    assert auc_by_rater(ratings, engines) == pytest.approx(expected)


def test_the_interval_holds_a_half_when_raters_cannot_tell():
    intervals = [auc(simulated_panel(seed=seed), ["noise"]).interval for seed in range(60)]
    assert sum(low < 0.5 < high for low, high in intervals) >= 55
    assert np.median([high - low for low, high in intervals]) < 0.45


def test_perfect_raters_have_an_auc_of_one_and_no_interval():
    ratings = stored_panel()
    ratings["score"] = np.where(ratings["condition"] == "human", 5, ratings["score"].clip(upper=4))
    assert auc(ratings, ["noise"]) == Auc(1, None)
