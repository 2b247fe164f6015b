import re
from base64 import b64decode

from survey.analysis.results import Results
from survey.dashboard.results.report import report_html
from survey.domain.results.dataset import StudyDataset
from survey.domain.results.methods import methods
from tests import factories
from tests.panel_study import add_rater, fill


def test_the_report_stands_alone_and_shows_only_what_raters_agreed_to(researcher):
    study = fill(factories.make_study(researcher, demo_humans=True))
    add_rater(study, "amateur", "", strength_scale="club24", strength=1777)
    report = report_html(study)
    figures = [b64decode(data).decode() for data in re.findall(r'base64,(.*?)"', report)]
    text = re.sub(r'src="data:.*?"', "", report)

    assert not re.search("src=|href=|<script", text)
    assert len(figures) >= 9
    assert all("no evidence about the engines" in part for part in (text, *figures))
    assert any("R1500-1799" in figure for figure in figures)

    assert "=1+1 &lt;script&gt;" in text
    assert "12手目はうっかり" in text
    secrets = ["unquotable", "unshared", "excluded words", "champion-of", "ecret", "2345", "p001"]
    secrets += study.participants.values_list("token", flat=True)
    assert [secret for secret in secrets if secret in text.replace(study.design_hash, "")] == []
    matrix = re.search('id="table-matrix-1".*?</table>', text, re.S)[0]
    assert re.findall(r"<tr><th[^>]*>(\w)</th>", matrix) == ["a", "b", "A", "C", "E"]
    assert "did not agree to share their data: 1." in text


def test_the_methods_come_from_the_frozen_design(researcher):
    design = {"judged_side": "w", "equivalence_margin": 0.4, "remembered_rule": "game"}
    study = fill(factories.make_study(researcher, ethics_approval="Board 7", **design))
    study.judged_side = "b"
    text = " ".join(methods(study, Results(StudyDataset(study))))
    for fact in (
        "20 games (proposed 5, noise 5, depth-only 5, human 5)",
        "They judged the second player",
        "Of 103 ratings, 79 were analysed, from 5 raters (Professional 2, Amateur 3)",
        "Unfinished raters among them: 1. Raters excluded by the researcher: 1.",
        "left out for everyone",
        "within ±0.4 points",
        "The primary contrast was proposed − depth-only",
        study.design_hash,
        "Board 7",
    ):
        assert fact in text
