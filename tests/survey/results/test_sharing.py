"""Nothing that is published may give away the scores of a rater who refused to share."""

from itertools import chain

import pytest

from survey.analysis.blocks import Picture, Table
from survey.analysis.results import Results
from survey.analysis.sections import SECTIONS
from survey.domain.exports.files import Export
from survey.domain.results.dataset import StudyDataset
from survey.models import Rating, Study
from tests.panel_study import add_rater, fill

# These test a mean of everyone's, and its error depends on every rating.
TESTS = {"answer", "verdicts", "exclusions", "pairs", "interaction", "skill", "mix"}


def published(study, wanted):
    results = Results(StudyDataset(Study.objects.get(pk=study.pk)), public=True)
    return {
        section.key: list(section.blocks(results)) for section in SECTIONS if wanted(section.key)
    }


def what_is_drawn(picture):
    """Without the intervals, which belong to the tests."""
    points = [
        line.get_xydata().round(9).tolist()
        for axes in picture.draw().axes
        for line in axes.lines
        if line.get_marker() != "None"
    ]
    return points, [[bar.get_bbox().bounds for bar in a.patches] for a in picture.draw().axes]


def test_a_refusers_scores_can_be_changed_unseen_while_each_conditions_sum_stays(study):
    fill(study)
    refuser = add_rater(
        study, "professional", "", may_share=False, strength_scale="club24", strength=1500
    )
    for strength in (1700, 1900):
        add_rater(study, "amateur", "", strength_scale="club24", strength=strength)
    theirs = Rating.objects.filter(trial__participant=refuser)

    def everything_but_the_tests():
        found = []
        for block in chain(*published(study, lambda key: key not in TESTS).values()):
            if isinstance(block, Picture):
                found.append(what_is_drawn(block))
            elif isinstance(block, Table) and block.key in ("means", "groups"):
                found.append([[cell for cell in row if "[" not in cell] for row in block.rows])
            elif getattr(block, "key", "") != "group-difference":
                found.append(block)
        return found

    before = everything_but_the_tests()
    for position, score in {1: 5, 2: 1, 3: 2, 16: 5, 17: 5, 18: 3}.items():
        theirs.filter(trial__position=position).update(score=score, marked_moves=[7])
    assert everything_but_the_tests() == before


def test_a_refusers_reason_for_a_game_is_not_quoted_though_their_answers_may_be(study):
    fill(study)
    add_rater(study, "amateur", "quotable but unshared", {1: {"score": 5}}, may_share=False)
    sections = published(study, lambda key: key in ("disputes", "answers"))
    assert "12手目はうっかり" in repr(sections["disputes"])
    assert "quotable but unshared" not in repr(sections["disputes"])
    assert "quotable but unshared" in repr(sections["answers"])


@pytest.mark.parametrize(
    "fields",
    [{"games": 1}, {"changes": {1: {}, 16: {"remembered": True}}}],
    ids=["their only rating", "one that is left out"],
)
def test_no_difference_of_two_means_gives_one_rating_away(study, fields):
    fill(study)
    refuser = add_rater(study, "professional", "", may_share=False, **fields)
    lone = Rating.objects.filter(trial__participant=refuser).order_by("-remembered", "id")[:1]

    def tables():
        blocks = published(study, lambda key: key in ("means", "verdicts", "exclusions"))
        return [block for block in chain(*blocks.values()) if not isinstance(block, Picture)]

    before = tables()
    Rating.objects.filter(pk=lone[0].pk).update(score=5)
    assert tables() == before
    assert "1 ratings are in no table here" in repr(before)


def test_the_public_export_does_not_say_which_game_a_refuser_remembered(study):
    Study.objects.update(remembered_rule="game")
    study.refresh_from_db()
    add_rater(study, "amateur", "")
    add_rater(study, "amateur", "", {17: {"remembered": True}}, may_share=False)
    assert b"game_remembered" in b"".join(Export(study).csv("ratings"))
    assert b"game_remembered" not in b"".join(Export(study, public=True).csv("ratings"))
    assert len(Results(StudyDataset(study), public=True).shared.ratings) == 20
