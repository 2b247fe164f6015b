import numpy as np

from survey.analysis.shares import category_shares
from tests.panels import stored_panel


def test_shares_are_of_assignments_and_count_the_unconfirmed():
    reasons = stored_panel()[["participant", "game"]].iloc[[0, 0, 1, 20]]
    codes = reasons.assign(
        category=["mistake", "emotion", "mistake", "mistake"],
        status=["confirmed", "settled", "suggested", "confirmed"],
    )
    shares = category_shares(codes, ["mistake", "emotion", "ending"])
    assert [(s.value, s.suggested) for s in shares.values()] == [(0.75, 1), (0.25, 0), (0, 0)]


def test_the_interval_is_wider_when_each_rater_has_a_favourite_category():
    reasons = stored_panel()[["participant", "game"]].assign(status="confirmed")

    def width(is_mistake):
        codes = reasons.assign(category=np.where(is_mistake, "mistake", "ending"))
        return np.ptp(category_shares(codes, ["mistake", "ending"])["mistake"].interval)

    independent = width(np.random.default_rng(0).random(len(reasons)) < 0.5)
    assert 0.12 < independent < 0.22
    assert width(reasons["participant"] <= "s05") > 0.5
