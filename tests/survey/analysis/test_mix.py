import pytest

from survey.analysis.blocks import Table
from survey.analysis.errors import NotComputable
from survey.analysis.mix import safest_mix
from survey.analysis.sections.mix import safest
from tests.panels import results_of, simulated_panel

SCORES = {
    "professional": {"proposed": 4, "noise": 2, "depth-only": 1, "human": 5},
    "amateur": {"proposed": 2, "noise": 3, "depth-only": 2, "human": 5},
}


def disagreeing(**design):
    ratings = simulated_panel(**design)
    cells = zip(ratings["group"], ratings["condition"], strict=True)
    return ratings.assign(score=[SCORES[group][condition] for group, condition in cells])


def mix_of(ratings):
    return safest_mix(results_of(ratings).comparer)


@pytest.mark.parametrize("design", [{}, {"raters": (20, 20), "games": 10, "subset": 4}])
def test_groups_that_disagree_are_met_with_a_mix(design):
    found = mix_of(disagreeing(**design))
    assert [found.value, *found.interval] == pytest.approx([8 / 3] * 3)
    assert [each.share for each in found.engines.values()] == pytest.approx([1 / 3, 2 / 3, 0])
    assert [each.share for each in found.panel.values()] == pytest.approx([1 / 3, 2 / 3])
    assert [each.used for each in found.engines.values()] == [1, 1, 0]


def test_a_small_panel_is_very_unsure():
    found = mix_of(simulated_panel())
    assert found.interval[0] + 0.3 < found.value < found.interval[1]
    favourite = max(found.engines.values(), key=lambda each: each.share)
    assert favourite.interval == (0, 1) and favourite.used < 0.95


@pytest.mark.parametrize("unit", ["game", "participant"])
def test_both_games_and_raters_are_resampled(unit):
    ratings = simulated_panel()
    found = mix_of(ratings.assign(score=ratings[unit].str[-1].astype(int) % 5 + 1))
    assert found.interval[1] - found.interval[0] > 1.5


def test_a_lone_rater_gives_no_interval():
    found = mix_of(disagreeing(raters=(1, 6)))
    assert (found.value, found.interval, found.resamples) == (pytest.approx(8 / 3), None, 0)


def test_an_engine_that_a_group_has_not_rated():
    with pytest.raises(NotComputable, match="every group to have rated every engine"):
        mix_of(disagreeing().query("group != 'amateur' or condition != 'noise'"))


def test_the_section_is_marked_exploratory_and_shows_both_sides():
    blocks = list(safest(results_of(disagreeing())))
    assert blocks[0].role == "warning" and blocks[0].text.startswith("Exploratory")
    assert "at least 2.67 from every group" in blocks[2].text
    mix, panel = (block.rows for block in blocks if isinstance(block, Table))
    assert mix[0] == ["proposed", "4.00", "2.00", "33%", "[33%, 33%]", "100%"]
    assert panel[1] == ["Amateur", "67%", "[67%, 67%]", "100%"]
