"""Two players over seeded openings, each opening played with both colours."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from engine.arena.entrant import Entrant, enter
from engine.arena.game import SIDES, Plan
from engine.arena.runner import Arena
from engine.arena.score import club24_after, club24_difference, elo_difference, estimate_score
from engine.players.conventions import Conventions, Habits
from engine.players.seeds import derive_seed
from engine.players.spec import PlayerSpec
from engine.rules.record import Record


@dataclass(frozen=True)
class MatchResult:
    first: Entrant
    second: Entrant
    seed: int
    # The first player's, game by game.
    points: list[float]

    def to_dict(self) -> dict[str, Any]:
        score = estimate_score(self.points)

        def converted(to_rating: Callable[[float], float]) -> dict[str, float | None]:
            ratings = map(to_rating, (score.value, score.low, score.high))
            finite = (round(rating, 1) if math.isfinite(rating) else None for rating in ratings)
            return dict(zip(("difference", "low", "high"), finite, strict=True))

        return {
            "score": score.value,
            "low": score.low,
            "high": score.high,
            "games": len(self.points),
            "wins": self.points.count(1),
            "draws": self.points.count(0.5),
            "losses": self.points.count(0),
            "elo": converted(elo_difference),
            "club24": converted(club24_difference)
            | {"after_updates": round(club24_after(self.points), 1)},
            "seed": self.seed,
            "a": describe(self.first),
            "b": describe(self.second),
        }


def play_match(
    arena: Arena,
    first: PlayerSpec,
    second: PlayerSpec,
    games: int,
    seed: int,
    conventions: Conventions | None = None,
) -> MatchResult:
    entrants = enter(first), enter(second)
    plans = match_plans(*entrants, seed, conventions or Conventions())
    records = arena.play(list(itertools.islice(plans, games)))
    return MatchResult(*entrants, seed, points_of(records))


def match_plans(
    first: Entrant, second: Entrant, seed: int, conventions: Conventions
) -> Iterator[Plan]:
    """The first player has Black in the odd games. There is no last game."""
    provenance = conventions.provenance
    numbers = itertools.count(1)
    for pair, opening in enumerate(conventions.book.openings(seed)):
        rule = conventions.resignation
        way = rule.draw(derive_seed(seed, "pair", pair)) if rule else None
        for black, white in ((first, second), (second, first)):
            number = next(numbers)
            headers = black.headers("BLACK_") | white.headers("WHITE_") | provenance
            headers |= {"SEED": str(seed), "GAME": str(number), "BOOK_PLIES": str(len(opening))}
            yield Plan(black, white, Habits(derive_seed(seed, number), opening, way), headers)


def points_of(records: Iterable[Record]) -> list[float]:
    """The points of the player who has Black in the first game, then White, and so on."""
    return [
        0.5 if record.winner is None else float(record.winner == side)
        for record, side in zip(records, itertools.cycle(SIDES))
    ]


def describe(entrant: Entrant) -> dict[str, str]:
    return {name.lower(): value for name, value in entrant.headers().items()}
