"""The most that the first player can guarantee with a behavioural strategy."""

import time
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from engine.theory import limits
from engine.theory.errors import GameError, TooLargeError
from engine.theory.matrix import PRECISE, Floats
from engine.theory.opponents import ForgetfulOpponent, Opponent, RememberingOpponent
from engine.theory.pure import pure_plans
from engine.theory.recall import Recall, classify
from engine.theory.search import Search
from engine.theory.sequences import Player, SequenceForm

TOLERANCE = 5e-5
# Of the range of the payoffs: about what the linear programmes can resolve.
FINEST_TOLERANCE = 1e-9


@dataclass(frozen=True, slots=True)
class Maxmin:
    """`strategy` guarantees `lower`, and no strategy guarantees more than `upper`."""

    method: str
    lower: float
    upper: float
    # Whether the bounds met, so that `lower` may be called the value.
    closed: bool
    strategy: Floats
    # The second player's security strategy, if both have perfect recall.
    counter_strategy: Floats | None = None


def behavioural_maxmin(game: SequenceForm, seconds: float = limits.SEARCH_SECONDS) -> Maxmin:
    spread = game.reach * game.unit
    tolerance = max(TOLERANCE * min(spread, 1), FINEST_TOLERANCE * spread) / game.unit
    first, second = classify(game.first).recall, classify(game.second).recall
    counter = None
    if first == Recall.PERFECT and second.loses_nothing_when_pure:
        method = "sequence form"
        strategy, reply, lower, upper = _linear_programme(game)
        counter = reply if second == Recall.PERFECT else None
    else:
        method, deadline = "branch and bound", time.monotonic() + seconds
        _require_small(game.first)
        opponent = _opponent(game, second, tolerance / 4, deadline)
        found = Search(game, opponent, tolerance, deadline).run()
        strategy, lower, upper = found.strategy, found.lower, found.upper
    closed = bool(upper <= lower + tolerance)
    return Maxmin(method, game.restore(lower), game.restore(upper), closed, strategy, counter)


def _linear_programme(game: SequenceForm) -> tuple[Floats, Floats, float, float]:
    """Both strategies, and the bounds that best replies to them prove."""
    first, second, opponent = game.first, game.second, RememberingOpponent(game)
    count, worths = first.sequence_count, second.flow.shape[0]
    result = linprog(
        np.r_[np.zeros(count), -1, np.zeros(worths - 1)],
        A_ub=opponent.rows(),
        b_ub=np.zeros(second.sequence_count),
        A_eq=sparse.hstack([first.flow, sparse.coo_array((first.flow.shape[0], worths))]),
        b_eq=np.r_[1, np.zeros(len(first.histories))],
        bounds=[(0, None)] * count + [(None, None)] * worths,
        options=PRECISE,
    )
    if not result.success:
        raise GameError("the linear programme failed: the payoffs differ too widely in size")
    strategy, reply_plan = first.strategy(result.x[:count]), -result.ineqlin.marginals
    reply = second.strategy(reply_plan)
    if not second.forgetful_sets:
        reply_plan = second.plan(reply)
    # Otherwise the plan is a mixture of pure strategies, which bounds the maxmin just as well.
    lower = opponent.guarantee(first.plan(strategy))
    upper = -float(first.least(-(game.payoffs @ reply_plan)))
    return strategy, reply, lower, max(lower, upper)


def _opponent(game: SequenceForm, recall: Recall, slack: float, deadline: float) -> Opponent:
    player = game.second
    if recall.loses_nothing_when_pure:
        _require_few_sequences(player)
        return RememberingOpponent(game)
    if recall == Recall.SIGNAL_LOSS:
        # No play meets a set twice, so the payoff is linear in each set and a pure reply is best.
        with suppress(TooLargeError):
            plans = sparse.csr_array(pure_plans(player)).astype(float)

            def listed_reply(costs: Floats) -> tuple[Floats, float]:
                totals = plans @ costs
                return plans[[totals.argmin()]].toarray()[0], float(totals.min())

            return ForgetfulOpponent(game, listed_reply)
    _require_small(player)

    def searched_reply(costs: Floats) -> tuple[Floats, float]:
        gains = sparse.csr_array(-costs[:, None])
        alone = SequenceForm(player, Player("nobody"), gains, 0, 1, game.reach)
        found = Search(alone, RememberingOpponent(alone), slack, deadline).run(polish=False)
        return player.plan(found.strategy), -found.upper

    return ForgetfulOpponent(game, searched_reply, slack)


def _require_small(player: Player) -> None:
    recall = classify(player).recall
    free = sum(len(infoset.actions) - 1 for infoset in player.forgetful_sets)
    if free > limits.MAX_FORGETFUL_PROBABILITIES:
        raise TooLargeError(
            f"{player.name} has {recall} recall and {free:,} free probabilities at the sets where "
            f"they forget; the limit is {limits.MAX_FORGETFUL_PROBABILITIES}"
        )
    _require_few_sequences(player)


def _require_few_sequences(player: Player) -> None:
    if player.sequence_count > limits.MAX_SEARCH_SEQUENCES:
        raise TooLargeError(
            f"{player.name} has {player.sequence_count:,} sequences; the limit for a game with "
            f"imperfect recall is {limits.MAX_SEARCH_SEQUENCES:,}"
        )
