"""The policy network: facts' rows are summed into one hidden layer, which scores a move.

The rating enters as multiples of two rows, so the dial is smooth.
"""

from typing import NamedTuple

import numba
import numpy as np

from engine.core.jit import inlined, kernel
from engine.core.moves import MOST_MOVES
from engine.learning.examples import UNRATED
from engine.mimic.facts import ROWS
from engine.mimic.features import MOVE_FACTS, POSITION_FACTS

HIDDEN = 64
RATING_TERMS = 3
# A stored table holds integers, in units of 1 / TABLE_SCALE.
TABLE_SCALE = 128
# Half of the units speak for a move, and half against. The table learns how strongly.
OUTPUT = np.resize(np.array([0.25, -0.25], np.float32), HIDDEN)
# A move less likely than this is not worth its own update, and passes its share to the next.
_SMALLEST_ERROR = 0.01
_INITIAL_SQUARES = 0.03


def rating_terms(ratings: np.ndarray) -> np.ndarray:
    """The rating, its square, and whether it is unknown, which lets unrated games teach too."""
    unknown = ratings == UNRATED
    scaled = np.where(unknown, 0, (ratings.clip(300, 2500) - 1400) / 700)
    return np.stack([scaled, scaled**2, unknown], axis=-1).astype(np.float32)


class Described(NamedTuple):
    """Positions, each with a run of `move_rows` from its start to the next one's."""

    position_rows: np.ndarray
    rating_terms: np.ndarray
    starts: np.ndarray
    move_rows: np.ndarray
    # The move that was played, counted from the position's start.
    played: np.ndarray


class Network(NamedTuple):
    """While it learns. The rating's rows follow the facts' in `table`."""

    table: np.ndarray
    # AdaGrad's sums of squared gradients, one for each row.
    squares: np.ndarray

    @classmethod
    def start(cls, generator: np.random.Generator) -> "Network":
        table = 0.02 * generator.standard_normal((ROWS + RATING_TERMS, HIDDEN), np.float32)
        return cls(table, np.full(len(table), _INITIAL_SQUARES, np.float32))

    def learn(self, batch: Described, rate: float) -> float:
        """One step for each position in turn. Returns the sum of their cross-entropies."""
        hidden = np.empty((MOST_MOVES + 2, HIDDEN), np.float32)
        return _learn(self, batch, rate, hidden, np.empty(MOST_MOVES))

    def rounded_table(self) -> np.ndarray:
        table = np.rint(self.table * TABLE_SCALE).astype(np.int16)
        table[self.squares == np.float32(_INITIAL_SQUARES)] = 0
        return table


@inlined
def _add(target: np.ndarray, source: np.ndarray, times: float) -> None:
    for unit in range(HIDDEN):
        target[unit] += numba.float32(times) * source[unit]


@inlined
def _square(vector: np.ndarray) -> float:
    total = 0.0
    for unit in range(HIDDEN):
        total += vector[unit] ** 2
    return total


@inlined
def _nudge(network: Network, row: int, slope: np.ndarray, square: float, rate: float) -> None:
    network.squares[row] += square / HIDDEN
    _add(network.table[row], slope, -rate / np.sqrt(network.squares[row]))


@kernel()
def _learn(
    network: Network, batch: Described, rate: float, hidden: np.ndarray, odds: np.ndarray
) -> float:
    table = network.table
    shared, shared_slope = hidden[MOST_MOVES], hidden[MOST_MOVES + 1]
    entropy = 0.0
    for example in range(len(batch.played)):
        first, played = batch.starts[example], batch.played[example]
        count, terms = batch.starts[example + 1] - first, batch.rating_terms[example]
        shared.fill(0)
        for column in range(POSITION_FACTS):
            _add(shared, table[batch.position_rows[example, column]], 1.0)
        for term in range(RATING_TERMS):
            _add(shared, table[ROWS + term], terms[term])

        total = 0.0
        for move in range(count):
            units = hidden[move]
            units.fill(0)
            _add(units, shared, 1.0)
            for column in range(MOVE_FACTS):
                _add(units, table[batch.move_rows[first + move, column]], 1.0)
            logit = 0.0
            for unit in range(HIDDEN):
                logit += max(units[unit], 0) * OUTPUT[unit]
            odds[move] = np.exp(logit)
            total += odds[move]
        entropy -= np.log(odds[played] / total)

        shared_slope.fill(0)
        carried = 0.0
        for move in range(count):
            error = odds[move] / total - (move == played)
            if move != played and error < _SMALLEST_ERROR:
                carried += error
                if carried < _SMALLEST_ERROR:
                    continue
                error, carried = carried, 0.0
            slope = hidden[move]
            for unit in range(HIDDEN):
                slope[unit] = error * OUTPUT[unit] * (slope[unit] > 0)
            _add(shared_slope, slope, 1.0)
            square = _square(slope)
            for column in range(MOVE_FACTS):
                _nudge(network, batch.move_rows[first + move, column], slope, square, rate)
        square = _square(shared_slope)
        for column in range(POSITION_FACTS):
            _nudge(network, batch.position_rows[example, column], shared_slope, square, rate)
        for term in range(RATING_TERMS):
            _nudge(
                network, ROWS + term, shared_slope, square * terms[term] ** 2, rate * terms[term]
            )
    return entropy
