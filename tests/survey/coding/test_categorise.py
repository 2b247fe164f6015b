import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

LINES = "70手目で飛車をうっかり\n\nHorizon effect\n"


def categorise(path):
    out = StringIO()
    call_command("categorise", str(path), stdout=out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_line_of_json_for_each_line(tmp_path, encoding, ending):
    path = tmp_path / "reasons.txt"
    path.write_bytes(LINES.replace("\n", ending).encode(encoding))
    first, blank, last = categorise(path)
    assert first == {
        "text": "70手目で飛車をうっかり",
        "categories": ["mistake"],
        "evidence": {"mistake": ["うっかり"]},
        "moves": [70],
    }
    assert (blank["categories"], last["categories"]) == ([], ["computer_move"])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"absent\.txt: No such file"):
        categorise(tmp_path / "absent.txt")


def test_a_file_that_is_not_text_is_refused(tmp_path):
    (tmp_path / "reasons.xlsx").write_bytes(b"PK\3\4\0\0\0\0words")
    with pytest.raises(CommandError, match=r"reasons\.xlsx: this is not a text file"):
        categorise(tmp_path / "reasons.xlsx")
