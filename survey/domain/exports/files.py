"""An export's files: the tables as CSV or as a workbook, their dictionary, and the games."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter

from engine.records import write_record
from survey.domain.exports import readme
from survey.domain.exports.readme import TABLES
from survey.domain.exports.rows import StudyTables
from survey.domain.results.selection import notices
from survey.models import Study
from survey.table_writing import CHUNK_BYTES, Value, csv_chunks, write_workbook

DICTIONARY_HEADER = ("table", "column", "description", "notice")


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
        return csv_chunks(self._header(table), self._rows(table))

    def workbook(self) -> Iterator[bytes]:
        about = ([line] for line in self._readme())
        sheets = [(table, self._header(table), self._rows(table)) for table in TABLES]
        dictionary = ("dictionary", DICTIONARY_HEADER, self._dictionary())
        with tempfile.TemporaryFile() as file:
            write_workbook(file, [*sheets, dictionary, ("README", ["README"], about)])
            file.seek(0)
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")

    def _header(self, table: str) -> list[str]:
        return [*readme.columns(self.study, table), "notice"]

    def _rows(self, table: str) -> Iterator[tuple[Value, ...]]:
        cells = itemgetter(*readme.columns(self.study, table))
        return ((*cells(row), self._notice) for row in getattr(self._tables, table)())

    def _dictionary(self) -> Iterator[tuple[str, ...]]:
        return ((*row, self._notice) for row in readme.dictionary(self.study))

    def _readme(self) -> Iterator[str]:
        counted = [key for key, text in self._tables.texts.items() if not text["left_out"]]
        return readme.readme(self.study, self.public, counted)


def download_name(study: Study, what: str, *marks: str) -> str:
    """A file name that says which study it is from, and whether that is simulated."""
    marked = study.simulated and "simulated" not in study.slug
    return "-".join([study.slug, *["simulated"] * marked, *marks, what])
