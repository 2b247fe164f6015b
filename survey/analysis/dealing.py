"""Dealing games to raters, for the site and for the planner's simulations of it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from random import Random


class Dealer:
    """Gives each rater `each` games of every pool, or with None all of them.

    A group's raters get every game equally often, give or take one. Within that, games go
    together that have seldom gone together before. Otherwise raters fall into camps with no
    game in common, and a strict camp cannot be told from a set of weak games.
    """

    def __init__(self, pools: Iterable[Sequence[int]], each: int | None) -> None:
        self._pools = list(pools)
        self._each = each
        self._hands = 0
        # For each game, a bit for each rater who has it.
        self._holders: defaultdict[int, int] = defaultdict(int)
        self._times: defaultdict[Hashable, Counter[int]] = defaultdict(Counter)

    def deal(self, group: Hashable, rng: Random) -> list[int]:
        """The next rater's games, in the order in which to show them."""
        hand: list[int] = []
        for pool in self._pools:
            hand += self._choose(rng.sample(pool, len(pool)), self._times[group], hand)
        rng.shuffle(hand)
        self.note(group, hand)
        return hand

    def note(self, group: Hashable, hand: Sequence[int]) -> None:
        """Take account of a hand that was dealt earlier."""
        self._times[group].update(hand)
        for game in hand:
            self._holders[game] |= 1 << self._hands
        self._hands += 1

    def _choose(self, pool: list[int], times: Counter[int], hand: list[int]) -> list[int]:
        if self._each is None or self._each >= len(pool):
            return pool
        cutoff = sorted(times[game] for game in pool)[self._each - 1]
        chosen = [game for game in pool if times[game] < cutoff]
        tied = {game: self._met(game, hand + chosen) for game in pool if times[game] == cutoff}
        while len(chosen) < self._each:
            pick = min(tied, key=lambda game: (tied[game], self._holders[game].bit_count()))
            chosen.append(pick)
            tied = {game: n + self._met(game, [pick]) for game, n in tied.items() if game != pick}
        return chosen

    def _met(self, game: int, others: list[int]) -> int:
        """How often the game has been in one hand with each of the others, in all."""
        holders = self._holders[game]
        return sum((holders & self._holders[other]).bit_count() for other in others)
