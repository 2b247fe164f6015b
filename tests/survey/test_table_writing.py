import csv
import io
import zipfile
from itertools import count, islice

import openpyxl

from survey.table_writing import csv_chunks, write_workbook, zip_chunks

RISKY = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1+1", "\t=1", "'tis", "{=1}", "<r><t>x</t></r>"]
PLAIN = ['He said "no", twice', "一行目\n𠮷😀", "a=1"]


def test_csv_guards_text_that_would_run_and_the_guard_can_be_undone():
    data = b"".join(csv_chunks(["text", "n", "flag"], ([t, -1, True] for t in RISKY + PLAIN)))
    assert data.startswith(b"\xef\xbb\xbftext,n,flag\r\n'=1+1,-1,1\r\n")
    texts = [row["text"] for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))]
    assert texts == [f"'{text}" for text in RISKY[:7]] + RISKY[7:] + PLAIN
    assert [text.removeprefix("'") for text in texts] == RISKY + PLAIN


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers():
    write_workbook(file := io.BytesIO(), [("s", ["text", "n"], ([t, -1] for t in RISKY + PLAIN))])
    rows = list(openpyxl.load_workbook(file)["s"].iter_rows(min_row=2))
    assert [(text.value, text.data_type) for text, _n in rows] == [(t, "s") for t in RISKY + PLAIN]
    assert {(n.value, n.data_type) for _text, n in rows} == {(-1, "n")}


def test_a_zip_is_sent_while_its_rows_are_still_being_made():
    numbers = count()
    endless = csv_chunks(["n"], ([number] for number in numbers))
    assert next(islice(zip_chunks([("n.csv", endless)]), 2, None))
    assert next(numbers) < 100_000

    whole = b"".join(zip_chunks([("a/棋譜.txt", [b"one", b"two"]), ("b", [])]))
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        assert {n: archive.read(n) for n in archive.namelist()} == {
            "a/棋譜.txt": b"onetwo",
            "b": b"",
        }
