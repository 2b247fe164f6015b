import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from engine.records import read_records
from survey.analysis.results import Results
from survey.analysis.summary import summarise
from survey.domain.coding.codes import code
from survey.domain.coding.texts import Text
from survey.domain.exports.files import TABLES
from survey.domain.results.dataset import StudyDataset
from survey.models import Coder, Rating, Study
from tests.panel_study import fill


@pytest.fixture
def export(study, tmp_path):
    fill(study)

    def run(*flags):
        call_command("export_study", "study", "--out", tmp_path, *flags, stderr=io.StringIO())
        paths = tmp_path.glob("*.csv")
        return {path.stem: pd.read_csv(path, keep_default_na=False) for path in paths}

    return run


def everything_in(folder):
    texts = [path.read_text("utf-8") for path in folder.rglob("*.*") if path.suffix != ".xlsx"]
    with zipfile.ZipFile(folder / "tables.xlsx") as book:
        return "".join(texts + [book.read(name).decode() for name in book.namelist()])


def test_the_full_export_has_every_answer_and_no_token_or_invitation(study, export, tmp_path):
    rating = Rating.objects.get(reason__startswith="=1+1")
    coder = Coder.objects.create(study=study, name="Secret Coder", number=1)
    code(coder, Text("reason", rating.pk, rating.reason), ["emotion"], saw_suggestions=False)
    tables = export()

    ratings = tables["ratings"]
    assert ratings.iloc[0, :8].tolist() == [
        *("p001", "professional", "g01", "proposed", 1, 1, 0),
        "'=1+1 <script>x</script> move 30 is a blunder",
    ]
    assert ratings["left_out"].value_counts().to_dict() == {"": 82, "excluded": 20, "remembered": 1}
    people = tables["participants"]
    assert people["letter"].tolist() == ["a", "b", "A", "B", "C", "D"]
    assert people["finished"].tolist() == [1, 1, 1, 1, 0, 1]
    assert tables["marks"].iloc[:2, :5].to_numpy().tolist() == [
        ["p001", "g01", 12, 1, 0],
        ["p001", "g01", 30, 0, 1],
    ]
    text = ["p001", "professional", "g01", ""]
    assert [*text, "emotion", "confirmed", ""] in tables["codes"].to_numpy().tolist()
    assert tables["codings"].to_numpy().tolist() == [[*text, "c01", "emotion", 0, ""]]
    assert "12手目はうっかり。一貫性がない" in tables["questionnaires"]["answer"].tolist()

    described = tables["dictionary"].query("description != ''").groupby("table")["column"].agg(list)
    assert all(described[name] == list(tables[name].columns) for name in TABLES)
    (record,) = read_records([tmp_path / "games" / "g07.kif"])
    assert list(record.moves) == study.games.get(number=7).moves
    sheet = openpyxl.load_workbook(tmp_path / "tables.xlsx")["ratings"]
    assert (sheet.max_row, sheet["H2"].value, sheet["H2"].data_type) == (104, rating.reason, "s")

    secrets = ["Secret Invitee", "Never Came", study.open_token, coder.name, coder.token]
    secrets += study.participants.values_list("token", flat=True)
    written = everything_in(tmp_path)
    assert [secret for secret in secrets if secret in written] == []


def test_the_public_export_honours_each_choice(export, tmp_path):
    export()
    tables = export("--public")
    people = tables["participants"]
    assert people["letter"].tolist() == ["a", "b", "A", "C", "D"]
    assert people.loc[0, ["strength", "strength_band", "consented_at"]].tolist() == [
        "",
        "R2100-2399",
        "",
    ]
    assert (tables["ratings"]["participant"] == "p002").sum() == 20
    written = everything_in(tmp_path)
    assert "うっかり。一貫性" in written
    secrets = ["p004", "unquotable", "unshared", "champion-of", "secret", "Secret"]
    assert [secret for secret in secrets if secret in written] == []


def test_the_public_export_credits_the_bundled_games_alone(study, export, tmp_path):
    Study.objects.update(demo_humans=True)
    bundled, uploaded = study.games.filter(condition__key="human")[:2]
    bundled.source, bundled.provenance = "fixtures/human.csa:1", {"CREDIT": "an old book"}
    uploaded.provenance = {"EVENT": "a private club"}
    bundled.save()
    uploaded.save()
    export("--public")
    assert "an old book" in everything_in(tmp_path)
    assert "a private club" not in everything_in(tmp_path)


def test_analyse_gives_the_dashboards_results_from_the_export(study, export, tmp_path):
    Study.objects.update(remembered_rule="game")
    export()
    call_command("analyse", tmp_path / "ratings.csv", "--json", stdout=(printed := io.StringIO()))
    from_file = json.loads(printed.getvalue())
    from_study = summarise(Results(StudyDataset(Study.objects.get())))
    assert from_file["left_out"] == {"excluded": 20, "remembered": 1, "game_remembered": 3}
    for ours, theirs in zip(from_file["contrasts"], from_study["contrasts"], strict=True):
        assert ours == pytest.approx(theirs)


def test_downloads_are_streamed_named_and_logged(study, researcher_client, export, tmp_path):
    export("--public")

    def download(name):
        return researcher_client.get(reverse("dashboard:export", args=["study", name]) + "?public")

    response = download("ratings.csv")
    assert response.streaming
    assert response.getvalue() == (tmp_path / "ratings.csv").read_bytes()
    assert response["Content-Disposition"] == 'attachment; filename="study-public-ratings.csv"'
    book = openpyxl.load_workbook(io.BytesIO(download("tables.xlsx").getvalue()))
    assert book["ratings"].max_row == 84
    assert download("records.csv").status_code == 404
    assert set(study.log.filter(action="exported").values_list("actor", "detail")) == {
        ("", "export_study --public"),
        ("researcher", "study-public-ratings.csv"),
        ("researcher", "study-public-tables.xlsx"),
    }


def test_an_unknown_study_is_named_beside_the_known_ones(study, tmp_path):
    with pytest.raises(CommandError, match=r"no study “studdy”\. The studies are: study"):
        call_command("export_study", "studdy", "--out", tmp_path)
