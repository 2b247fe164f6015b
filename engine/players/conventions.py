"""What all players share, so that neither openings nor endings tell them apart."""

from dataclasses import dataclass, field
from pathlib import Path

from engine.players import outlook
from engine.players.book import Book, load_book, shipped_book
from engine.players.resignation import ResignationRule, load_resignation, shipped_resignation
from engine.weights import load_weights


@dataclass(frozen=True)
class Conventions:
    book: Book = field(default_factory=shipped_book)
    # Without a rule, games are played to the end.
    resignation: ResignationRule | None = field(default_factory=shipped_resignation)

    @property
    def provenance(self) -> dict[str, str]:
        hashes = {"BOOK_SHA256": self.book.sha256}
        if self.resignation:
            hashes["RESIGNATION_SHA256"] = self.resignation.sha256
            hashes["JUDGE_SHA256"] = load_weights(outlook.WEIGHTS).sha256
        return hashes


def load_conventions(book: Path | None, resignation: Path | None, resign: bool) -> Conventions:
    """The shipped book and rule, or those in the files given."""
    rule = load_resignation(resignation) if resignation else shipped_resignation()
    return Conventions(load_book(book) if book else shipped_book(), rule if resign else None)
