"""A player against itself: the games that a study shows."""

import itertools
from collections.abc import Iterator

from engine.arena.game import Entrant, Plan, enter, play_game
from engine.arena.runner import Arena
from engine.players.conventions import Conventions, Habits
from engine.players.seeds import derive_seed
from engine.players.spec import PlayerSpec
from engine.rules.record import Record


def selfplay(
    arena: Arena, spec: PlayerSpec, games: int, seed: int, conventions: Conventions | None = None
) -> Iterator[Record]:
    """Games 1 to `games` of a seed, in order."""
    plans = _plans(enter(spec), seed, conventions or Conventions())
    return arena.play(list(itertools.islice(plans, games)))


def selfplay_game(
    spec: PlayerSpec, seed: int, number: int, conventions: Conventions | None = None
) -> Record:
    """One game of a seed, counted from 1: the same that `selfplay` gives in that place."""
    plans = _plans(enter(spec), seed, conventions or Conventions())
    return play_game(next(itertools.islice(plans, number - 1, None)))


def _plans(player: Entrant, seed: int, conventions: Conventions) -> Iterator[Plan]:
    provenance = player.headers() | conventions.provenance
    for number, opening in enumerate(conventions.book.openings(seed), 1):
        game_seed = derive_seed(seed, number)
        way = conventions.resignation.draw(game_seed) if conventions.resignation else None
        place = {"SEED": str(seed), "GAME": str(number), "BOOK_PLIES": str(len(opening))}
        yield Plan(player, player, Habits(game_seed, opening, way), provenance | place)
