"""The minimising player, as the search for a maxmin sees them.

The search maximises the first of some variables `worth`, subject to `rows @ [plan, worth] <= 0`.
The rows never promise the opponent more than they can get, so the optimum is an upper bound.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy import sparse

from engine.theory.matrix import Floats
from engine.theory.sequences import SequenceForm

# From the cost of each of the opponent's sequences: the plan of a best reply, and a proven
# lower bound on its cost.
BestReply = Callable[[Floats], tuple[Floats, float]]


class Opponent(Protocol):
    # How far `guarantee` may fall short of the truth.
    slack: float

    def rows(self) -> sparse.coo_array: ...

    def estimate(self, plan: Floats) -> float:
        """The payoff that the rows allow the plan."""

    def guarantee(self, plan: Floats) -> float:
        """A payoff that the plan is proven to secure. This may add a row."""


class RememberingOpponent:
    """Replies as if with perfect recall, so the dual of the sequence form describes every reply."""

    slack = 0.0

    def __init__(self, game: SequenceForm) -> None:
        self._player, self._costs = game.second, game.payoffs.T
        self._rows = sparse.hstack([-self._costs, game.second.flow.T], format="coo")

    def rows(self) -> sparse.coo_array:
        return self._rows

    def estimate(self, plan: Floats) -> float:
        return float(self._player.least(self._costs @ plan))

    guarantee = estimate


class ForgetfulOpponent:
    """Has a row for each reply found so far."""

    def __init__(self, game: SequenceForm, best_reply: BestReply, slack: float = 0.0) -> None:
        self._payoffs, self._best_reply, self.slack = game.payoffs, best_reply, slack
        even = game.second.strategy(np.zeros(game.second.sequence_count))
        self._replies = np.array([game.payoffs @ game.second.plan(even)])

    def rows(self) -> sparse.coo_array:
        return sparse.coo_array(np.c_[-self._replies, np.ones(len(self._replies))])

    def estimate(self, plan: Floats) -> float:
        return float((self._replies @ plan).min())

    def guarantee(self, plan: Floats) -> float:
        reply, floor = self._best_reply(plan @ self._payoffs)
        payoffs = self._payoffs @ reply
        if payoffs @ plan < self.estimate(plan):
            self._replies = np.vstack([self._replies, payoffs])
        return floor
