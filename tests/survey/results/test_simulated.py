import csv
import io
import zipfile

from django.urls import reverse

from survey.analysis.exclusions import DEMO, SIMULATED
from survey.domain.results.dataset import StudyDataset
from survey.domain.results.simulated import simulated_copy
from survey.domain.study.lifecycle import create_study
from survey.models import Rating, Study
from tests import factories


def test_the_preview_fills_a_copy_that_is_marked_everywhere(researcher, researcher_client):
    study = factories.make_study(researcher, demo_humans=True)
    response = researcher_client.post(reverse("dashboard:simulate", args=[study.slug]))
    copy = Study.objects.get(simulated=True)
    assert response.url == reverse("dashboard:results", args=[copy.slug])
    assert (copy.state, copy.participants.count(), study.participants.count()) == ("closed", 11, 0)
    assert Rating.objects.count() == 220

    for name in ("results", "results_games", "results_answers", "exports"):
        page = researcher_client.get(reverse(f"dashboard:{name}", args=[copy.slug])).text
        assert "Simulated raters." in page
        assert "no evidence about the engines" in page

    download = researcher_client.get(reverse("dashboard:export", args=[copy.slug, "data.zip"]))
    assert "simulated" in download["Content-Disposition"]
    with zipfile.ZipFile(io.BytesIO(download.getvalue())) as archive:
        files = {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}
    unmarked = {name for name, text in files.items() if SIMULATED not in text or DEMO not in text}
    assert unmarked == {"codings.csv", "further_ratings.csv"}, "which have no rows"
    ratings = list(csv.DictReader(io.StringIO(files["ratings.csv"])))
    assert {row["notice"] for row in ratings} == {f"{SIMULATED} {DEMO}"}


def test_a_draft_with_subsets_can_be_previewed_and_stays_a_draft(researcher):
    study = factories.make_study(researcher, opened=False, subset_size=2)
    copy = simulated_copy(study, researcher)
    assert set(copy.participants.values_list("rated_count", flat=True)) == {8}
    assert Study.objects.get(pk=study.pk).state == "draft"


def test_a_study_without_games_is_refused_and_leaves_no_copy(researcher, researcher_client):
    study = create_study("bare", "Bare", researcher)
    page = researcher_client.post(reverse("dashboard:simulate", args=["bare"]), follow=True)
    (message,) = page.context["messages"]
    assert "games" in str(message)
    assert list(Study.objects.all()) == [study]


def test_simulated_raters_pass_the_checks_and_answer_the_further_questions(researcher):
    checks = {"quiz": True, "catch_games": 1, "applied_exclusions": Study.Exclusion.values}
    study = factories.make_study(researcher, opened=False, subset_size=2, **checks)
    choices = [{"key": str(point), "label": {"en": str(point)}} for point in range(1, 6)]
    study.questions.create(
        stage="trial", kind="scale", key="fun", prompt={"en": "Fun?"}, choices=choices
    )
    data = StudyDataset(simulated_copy(study, researcher))
    assert (Rating.objects.count(), len(data.further_ratings)) == (11 * 9, 11 * 8)
    assert (
        "".join(rater.letter for rater in data.raters.values() if not rater.excluded)
        == "abcdeABCDEF"
    )
