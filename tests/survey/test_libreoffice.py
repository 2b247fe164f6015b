"""What we write for spreadsheets, as LibreOffice shows it."""

import shutil
import subprocess

import openpyxl
import pytest

from survey.table_writing import csv_chunks, write_workbook

PLAIN = ["▲７六歩が自然。髙橋 𠮷田 😀", 'He said "no", twice; then\nleft', "<r>x</r>", "a\\b &amp;"]
FORMULAS = ["=1+1", "+2", "-3+4", "@SUM(A1)", "＝１＋１", "'quoted"]
# A CSV cell has no type, so only a workbook can keep these from becoming numbers and dates.
NUMBER_LIKE = ["007", "1e3", "2026-01-02", "1/2"]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_text_comes_through_whole_and_nothing_is_run(tmp_path):
    def opened(path, *options):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", *options, "--convert-to", "xlsx"]
        subprocess.run([*command, "--outdir", tmp_path / "seen", path], check=True, timeout=180)
        sheet = openpyxl.load_workbook(tmp_path / "seen" / f"{path.stem}.xlsx").active
        assert all(cell.data_type != "f" for row in sheet.rows for cell in row)
        return list(sheet.values)

    def table(texts):
        return [("理由", "score"), *((text, 3) for text in texts)]

    header, *rows = everything = table(PLAIN + FORMULAS + NUMBER_LIKE)
    with (tmp_path / "book.xlsx").open("wb") as file:
        write_workbook(file, [("ratings", header, rows)])
    assert opened(tmp_path / "book.xlsx") == everything

    (tmp_path / "table.csv").write_bytes(b"".join(csv_chunks(header, table(PLAIN + FORMULAS)[1:])))
    # Commas, double quotes and UTF-8: what its import dialog proposes for this file.
    seen = opened(tmp_path / "table.csv", "--infilter=CSV:44,34,76")
    assert seen == table(PLAIN + [f"'{text}" for text in FORMULAS])
