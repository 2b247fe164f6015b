import numpy as np
import pytest

from survey.analysis.agreement import krippendorff_alpha, rater_agreement
from survey.analysis.errors import NotComputable
from tests.panels import stored_panel


@pytest.mark.parametrize("share", [1, 0.85, 0.3])
@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_alpha_agrees_with_the_krippendorff_package(level, share):
    krippendorff = pytest.importorskip("krippendorff")
    ratings = stored_panel().sample(frac=share, random_state=0)
    matrix = ratings.pivot(index="participant", columns="game", values="score").to_numpy(float)
    expected = krippendorff.alpha(matrix, level_of_measurement=level)
    found = krippendorff_alpha(ratings.groupby("game")["score"].agg(list), level)
    assert found.alpha == pytest.approx(expected, abs=1e-12)
    assert found.low < found.alpha < found.high


def test_alpha_of_a_case_worked_by_hand():
    # 2 of 8 values are in a disagreement; by chance 2·3·5 / 7 would be.
    found = krippendorff_alpha([[0, 0], [1, 1], [1, 1], [0, 1], [1]])
    assert (found.alpha, found.units) == (pytest.approx(1 - 2 / (30 / 7)), 4)


def test_the_interval_narrows_with_more_games():
    small, large = (rater_agreement(stored_panel(name)) for name in ("small_panel", "large_panel"))
    assert np.ptp(large.interval) < np.ptp(small.interval) / 1.5


@pytest.mark.parametrize(
    ("units", "cause"), [([], "two people"), ([[1], [2]], "two people"), ([[1, 1]], "the same")]
)
def test_alpha_says_why_it_cannot_be_computed(units, cause):
    with pytest.raises(NotComputable, match=cause):
        krippendorff_alpha(units)
