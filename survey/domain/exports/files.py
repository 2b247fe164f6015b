"""An export's files: the tables as CSV or as a workbook, their dictionary, and the games."""

import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from engine.records import write_record
from survey.domain import coding
from survey.domain.exports.rows import StudyTables
from survey.domain.results.selection import notices
from survey.domain.study.wording import in_language
from survey.models import Study
from survey.table_writing import Value, csv_chunks, write_files, write_workbook

FORMAT_VERSION = 1
DICTIONARY = tomllib.loads(Path(__file__).with_name("dictionary.toml").read_text("utf-8"))
TABLES = tuple(DICTIONARY["tables"])
DICTIONARY_HEADER = ("table", "column", "description", "notice")

APOSTROPHE = (
    "In the CSV files, a text that starts with = + - @ (narrow or wide), a tab, a line break or an "
    "apostrophe has an apostrophe put in front, so that no spreadsheet runs it. To undo that, "
    "remove one leading apostrophe from each text that has one. The workbook needs no undoing."
)
PUBLIC = (
    "This is a public export. It holds only participants who agreed to share their data, and text "
    "only from those who also agreed to be quoted, so its results may differ from the report's."
)
PRIVATE = "This export is for the researchers. It holds answers that may not be published."
READING = """The files are UTF-8 with a byte-order mark. They open in Excel as they are.
  pandas: pd.read_csv("ratings.csv", keep_default_na=False, na_values=[""])
  R:      read.csv("ratings.csv", fileEncoding = "UTF-8-BOM", na.strings = "")
The analysis uses the ratings whose left_out is empty. dictionary.csv explains every column."""


class Export:
    def __init__(self, study: Study, public: bool = False) -> None:
        self.study, self.public = study, public
        self._tables = StudyTables(study, public)
        self._notice = " ".join(notices(study))

    def files(self) -> Iterator[tuple[str, Iterable[bytes]]]:
        """Each file's path and its content, which is made as it is read."""
        yield "README.txt", [("\n".join(self._readme()) + "\n").encode("utf-8-sig")]
        yield "dictionary.csv", csv_chunks(DICTIONARY_HEADER, self._dictionary())
        for table in TABLES:
            yield f"{table}.csv", self.csv(table)
        for game, record in self._tables.records():
            headers = record.headers | ({"注意": self._notice} if self._notice else {})
            kif = write_record(replace(record, headers=headers), "kif")
            yield f"games/{game.label}.kif", [kif.encode()]

    def csv(self, table: str) -> Iterator[bytes]:
        return csv_chunks(_header(table), self._rows(table))

    def write_workbook(self, file: IO[bytes]) -> None:
        about = ([line] for line in self._readme())
        sheets = [(table, _header(table), self._rows(table)) for table in TABLES]
        dictionary = ("dictionary", DICTIONARY_HEADER, self._dictionary())
        write_workbook(file, [*sheets, dictionary, ("README", ["README"], about)])

    def write_folder(self, folder: Path) -> None:
        write_files(folder, self.files())
        with (folder / "tables.xlsx").open("wb") as file:
            self.write_workbook(file)

    def _rows(self, table: str) -> Iterator[list[Value]]:
        # Only the dictionary's columns leave, whatever else a row holds.
        columns = list(DICTIONARY["columns"][table])
        for row in getattr(self._tables, table)():
            yield [*(row[column] for column in columns), self._notice]

    def _dictionary(self) -> Iterator[tuple[str, ...]]:
        yield "(all)", "(any text)", APOSTROPHE, self._notice
        for table in TABLES:
            own = DICTIONARY["columns"][table]
            for column in _header(table):
                yield table, column, own.get(column) or DICTIONARY["common"][column], self._notice

    def _readme(self) -> Iterator[str]:
        study = self.study
        yield from notices(study)
        yield f"Study: {study.slug}"
        yield f"Design hash (SHA-256): {study.design_hash or 'none; the study is a draft'}"
        yield f"Equivalence margin: {study.equivalence_margin:g}"
        yield f"shogi-turing export, format version {FORMAT_VERSION}"
        yield from ("", PUBLIC if self.public else PRIVATE, "", *READING.splitlines(), APOSTROPHE)
        yield from ("", "Tables")
        yield from (f"  {table}: {about}" for table, about in DICTIONARY["tables"].items())
        yield from ("", "Questions")
        for question in study.questions.all():
            yield f"  {question.key} ({question.stage}): {_in_both(question.prompt)}"
            yield from (
                f"    {each['key']}: {_in_both(each['label'])}" for each in question.choices
            )
        yield from ("", "Categories")
        for category in coding.active_categories(study):
            yield f"  {category.key}: {_in_both(category.label)}. {_in_both(category.definition)}"
        yield from ("", coding.coding_summary(study).statement)


def download_name(study: Study, what: str, public: bool = False) -> str:
    """A file name that says which study it is from, and whether that is simulated."""
    marked = study.simulated and "simulated" not in study.slug
    return "-".join([study.slug, *["simulated"] * marked, *["public"] * public, what])


def _header(table: str) -> list[str]:
    return [*DICTIONARY["columns"][table], "notice"]


def _in_both(wording: dict[str, str]) -> str:
    return " / ".join(dict.fromkeys(in_language(wording, language) for language in ("en", "ja")))
