import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.panels import STATISTICS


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
    assert "No condition is named human, so there are no verdicts. Found: people." in remarks
    found = json.loads(text)
    assert (found["means"][0]["mean"], found["contrasts"][0]["verdict"]) == (4, None)
    drawn = {file.suffix for file in (tmp_path / "figures").glob("figure-1-*")}
    assert drawn == {".svg", ".pdf", ".png"}
