"""Branch and bound over the first player's behavioural strategies."""

import heapq
import itertools
import time
from dataclasses import dataclass

import numpy as np

from engine.theory.matrix import Floats
from engine.theory.opponents import Opponent
from engine.theory.relaxation import Box, Relaxation
from engine.theory.sequences import SequenceForm

POLISH_STEPS = 40


@dataclass(frozen=True, slots=True)
class Bracket:
    """`strategy` guarantees `lower`, and no strategy guarantees more than `upper`."""

    strategy: Floats
    lower: float
    upper: float


class Search:
    """Works in the game's scaled payoffs. `deadline` is a time of `time.monotonic`."""

    def __init__(
        self, game: SequenceForm, opponent: Opponent, tolerance: float, deadline: float
    ) -> None:
        self._player, self._opponent, self._reach = game.first, opponent, game.reach
        self._tolerance, self._deadline = tolerance, deadline
        self._relaxation = Relaxation(game, opponent)
        self._best = self._player.strategy(np.zeros(self._player.sequence_count))
        self._lower = opponent.guarantee(self._player.plan(self._best))

    def run(self, polish: bool = True) -> Bracket:
        moves = self._player.move_count
        order = itertools.count()
        # Every strategy is in a box of the queue, or in one whose bound is at most `settled`.
        queue = [(-self._reach, next(order), Box(np.zeros(moves), np.ones(moves)))]
        settled = -np.inf
        while queue and -queue[0][0] > self._lower + self._tolerance:
            inherited, _, box = heapq.heappop(queue)
            bound, parts = self._examine(box.tightened(self._player), -inherited)
            for part in parts:
                heapq.heappush(queue, (-bound, next(order), part))
            if not parts:
                settled = max(settled, bound)
            if time.monotonic() > self._deadline:
                break
        upper = max(settled, -queue[0][0]) if queue else settled
        if polish and upper - self._lower > self._tolerance * 1e-6:
            self._polish()
        return Bracket(self._best, self._lower, max(upper, self._lower))

    def _examine(self, box: Box, inherited: float) -> tuple[float, tuple[Box, ...]]:
        """The box's bound, and the boxes to examine in its place."""
        relaxed = self._relaxation.solve(box)
        if relaxed is None:
            return inherited, ()
        bound = min(relaxed.bound, inherited)
        hoped, left = self._offer(relaxed.strategy)
        if bound <= self._lower + self._tolerance:
            return bound, ()
        if hoped - left > max(bound - hoped, self._tolerance / 4):
            # A new reply explains more of the gap than the box's width does.
            return bound, (box,)
        if relaxed.loosest is None:
            return bound, ()
        return bound, box.split(relaxed.loosest, relaxed.strategy[relaxed.loosest])

    def _offer(self, strategy: Floats) -> tuple[float, float]:
        """Keep the strategy if it is the best. Gives its estimate before and after the reply."""
        plan = self._player.plan(strategy)
        hoped = self._opponent.estimate(plan)
        if hoped <= self._lower + self._opponent.slack:
            return hoped, hoped
        if (secured := self._opponent.guarantee(plan)) > self._lower:
            self._best, self._lower = strategy, secured
        return hoped, self._opponent.estimate(plan)

    def _polish(self) -> None:
        """Climb in shrinking boxes: near a smooth peak, a good value leaves the strategy rough."""
        radius = 0.01
        for _ in range(POLISH_STEPS):
            if radius < 1e-6:
                return
            before = self._lower
            box = Box(np.maximum(self._best - radius, 0), np.minimum(self._best + radius, 1))
            if relaxed := self._relaxation.solve(box.tightened(self._player)):
                self._offer(relaxed.strategy)
            if self._lower - before <= self._tolerance * 1e-9:
                radius /= 3
