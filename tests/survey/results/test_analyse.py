import io
import json

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from tests.panels import STATISTICS, live_panel, results_of


def analyse(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command("analyse", *arguments, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


@pytest.mark.parametrize("name", ["small_panel", "large_panel"])
def test_analyse_gives_the_reference_values(name):
    found = json.loads(analyse(STATISTICS / f"{name}.csv", "--json")[0])
    expected = json.loads((STATISTICS / f"{name}.json").read_text("utf-8"))
    pairs = [(found["professional_minus_amateur"], expected["professional_minus_amateur"])]
    for part in ("means", "contrasts"):
        pairs += zip(found[part], expected[part], strict=True)
    for ours, theirs in pairs:
        for key, value in theirs.items():
            near = value if isinstance(value, str) else pytest.approx(value, rel=1e-5, abs=0)
            assert ours[key] == near, key


def test_the_margin_decides_equivalence():
    text, _remarks = analyse(STATISTICS / "small_panel.csv", "--margin", "1.5")
    assert ["proposed", "Equivalent", "−0.71"] in [line.split()[:3] for line in text.splitlines()]
    with pytest.raises(CommandError, match="--margin"):
        analyse(STATISTICS / "small_panel.csv", "--margin", "nan")


def test_a_table_without_human_games_says_so_and_still_gives_means_and_figures(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("rater,group,game,condition,score\na,x,1,people,4\nb,x,1,people,\n", "utf-8")
    text, remarks = analyse(path, "--json", "--figures", tmp_path / "figures")
    assert "count as missing: 1." in remarks
    assert (
        "No condition is named human, so none is tested against people. Found: people." in remarks
    )
    found = json.loads(text)
    assert (found["means"][0]["mean"], found["contrasts"][0]["verdict"]) == (4, None)
    drawn = {file.suffix for file in (tmp_path / "figures").glob("figure-1-*")}
    assert drawn == {".svg", ".pdf", ".png"}


@pytest.mark.parametrize("group_column", ["absent", "empty"])
def test_a_table_needs_no_groups(tmp_path, group_column):
    table = pd.read_csv(STATISTICS / "small_panel.csv")
    table.assign(group="everyone").to_csv(tmp_path / "one.csv", index=False)
    bare = table.drop(columns="group") if group_column == "absent" else table.assign(group="")
    bare.to_csv(tmp_path / "bare.csv", index=False)
    found, expected = (
        json.loads(analyse(tmp_path / n, "--json")[0]) for n in ("bare.csv", "one.csv")
    )
    assert found["contrasts"] == expected["contrasts"]
    assert found["means"] == [mean for mean in expected["means"] if mean["group"] == "all"]
    text = analyse(tmp_path / "bare.csv")[0]
    assert "noise was told from people" in text and "The groups of raters" not in text


def test_a_live_export_is_analysed_as_live_and_an_opponent_column_alone_is_not(tmp_path):
    ratings = live_panel()
    ratings.to_csv(tmp_path / "live.csv", index=False)
    found = json.loads(analyse(tmp_path / "live.csv", "--json")[0])
    assert found["contrasts"][0]["se"] == pytest.approx(results_of(ratings).verdicts[0].estimate.se)

    table = pd.read_csv(STATISTICS / "small_panel.csv").assign(opponent="x", result="win")
    table.to_csv(tmp_path / "replayed.csv", index=False)
    assert analyse(tmp_path / "replayed.csv") == analyse(STATISTICS / "small_panel.csv")


def test_an_unknown_primary_contrast_is_named():
    with pytest.raises(CommandError, match=r"no rating has the condition mimic\. Found: proposed"):
        analyse(STATISTICS / "small_panel.csv", "--primary", "mimic", "noise")
