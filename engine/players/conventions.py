"""What all players share, so that neither openings nor endings tell them apart."""

import random
from dataclasses import dataclass, field
from pathlib import Path

from engine.core.board import Board
from engine.players import outlook
from engine.players.book import BOOK_PLIES, Book, load_book, position_key, shipped_book
from engine.players.resignation import (
    LostGame,
    ResignationRule,
    load_resignation,
    shipped_resignation,
)
from engine.players.seeds import derive_seed
from engine.weights import load_weights


@dataclass(frozen=True)
class Habits:
    """How a seat opens and loses in one game. By default it thinks from first move to last."""

    seed: int = 0
    # Either a line that both seats were given, or a book to follow while the opponent does.
    opening: tuple[str, ...] | Book = ()
    way_of_losing: LostGame | None = None

    def opening_move(self, game: Board) -> str | None:
        if not isinstance(self.opening, Book):
            return self.opening[game.ply] if game.ply < len(self.opening) else None
        if game.ply >= BOOK_PLIES[derive_seed(self.seed, "book") % len(BOOK_PLIES)]:
            return None
        dice = random.Random(derive_seed(self.seed, "book", game.ply))
        return self.opening.choose(position_key(game.sfen()), dice)


@dataclass(frozen=True)
class Conventions:
    book: Book = field(default_factory=shipped_book)
    # Without a rule, games are played to the end.
    resignation: ResignationRule | None = field(default_factory=shipped_resignation)

    def habits(self, seed: int) -> Habits:
        return Habits(seed, self.book, self.resignation.draw(seed) if self.resignation else None)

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
