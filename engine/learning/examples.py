"""Choosing the recorded moves to learn from."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from engine.core.moves import from_usi
from engine.learning.split import Split, split_of
from engine.records.record import START_SFEN, Contestant, Record

UNRATED = -1
# Agreement is measured from move 21: before that, players mostly follow what they know by heart.
FIRST_MEASURED_PLY = 20
# `start` is where the example's game begins in `Examples.moves`.
EXAMPLE = np.dtype([("start", np.int64), ("ply", np.int64), ("rating", np.int64)])


@dataclass(frozen=True)
class Examples:
    """Positions from even games, each with the move that was played in it."""

    moves: np.ndarray
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Examples":
        return Examples(self.moves, self.rows[chosen])

    def compact(self) -> "Examples":
        """Without the moves that these examples do not need, to send to another machine."""
        lengths = self.rows["ply"] + 1
        rows = self.rows.copy()
        rows["start"] = np.cumsum(lengths) - lengths
        shift = np.repeat(self.rows["start"] - rows["start"], lengths)
        return Examples(self.moves[np.arange(lengths.sum()) + shift], rows)

    def sample(self, most: int | None, generator: np.random.Generator) -> "Examples":
        return self[generator.permutation(len(self))[:most]]

    def measured(self) -> "Examples":
        return self[self.rows["ply"] >= FIRST_MEASURED_PLY]

    def digest(self) -> str:
        return hashlib.sha256(self.moves.tobytes() + self.rows.tobytes()).hexdigest()


@dataclass(frozen=True)
class Selection:
    examples: dict[Split, Examples]
    players: Counter[Split]
    # Games read, used, and left out for each cause.
    games: Counter[str] = field(default_factory=Counter)


def select_examples(
    records: Iterable[Record],
    rating: tuple[int, int] | None,
    unrated: bool,
    cap: int | None,
    generator: np.random.Generator,
) -> Selection:
    """The moves of players in a rating band, at most `cap` of each, split by who played them."""
    games: Counter[str] = Counter()
    stored: list[np.ndarray] = []
    sides: defaultdict[str, list[np.ndarray]] = defaultdict(list)
    start = 0
    for record in records:
        games["read"] += 1
        wanted = [
            (colour, player)
            for colour, player in enumerate((record.black, record.white))
            if _in_band(player, rating, unrated)
        ]
        if record.start_sfen != START_SFEN:
            games["not from the even start"] += 1
        elif not wanted:
            games["with no player in the rating band"] += 1
        else:
            games["used"] += 1
            stored.append(np.fromiter(map(from_usi, record.moves), np.int16))
            for colour, player in wanted:
                # Nameless players cannot be told apart, so each counts as a new person.
                name = player.name or f"{colour} {' '.join(record.moves)}"
                sides[name].append(_rows(start, range(colour, len(record.moves), 2), player))
            start += len(record.moves)

    splits: tuple[Split, ...] = ("train", "validation", "test")
    rows = {split: [np.empty(0, EXAMPLE)] for split in splits}
    for name, played in sides.items():
        rows[split_of(name)].append(generator.permutation(np.concatenate(played))[:cap])
    moves = np.concatenate([*stored, np.empty(0, np.int16)])
    examples = {split: Examples(moves, np.concatenate(rows[split])) for split in splits}
    return Selection(examples, Counter(map(split_of, sides)), games)


def _in_band(player: Contestant, rating: tuple[int, int] | None, unrated: bool) -> bool:
    if rating is None:
        return True
    return unrated if player.rating is None else rating[0] <= player.rating <= rating[1]


def _rows(start: int, plies: range, player: Contestant) -> np.ndarray:
    rows = np.empty(len(plies), EXAMPLE)
    rows["start"], rows["ply"] = start, plies
    rows["rating"] = UNRATED if player.rating is None else player.rating
    return rows
