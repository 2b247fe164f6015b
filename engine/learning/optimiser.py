"""The parameters while they are learned: AdaGrad steps, an L1 penalty, and a running average."""

from dataclasses import dataclass

import numpy as np

from engine.core.evaluation import WEIGHT_SCALE
from engine.core.pieces import DRAGON, KINDS, KING, NOMINAL_VALUE, PAWN
from engine.learning.gradient import UNIT, Gradient
from engine.learning.sharing import sharing

_VALUED_KINDS = [kind for kind in range(PAWN, DRAGON + 1) if kind != KING]
_PIECE_STEP = 12.0
# Keeps a parameter that has been seen once or twice from taking a whole step.
_INITIAL_SQUARES = 1.0


@dataclass
class Optimiser:
    """Each array has the piece values first, then the shared positional parameters, in points."""

    current: np.ndarray
    average: np.ndarray
    squares: np.ndarray

    @classmethod
    def start(cls) -> "Optimiser":
        current = np.zeros(KINDS + sharing().size, np.float32)
        current[_VALUED_KINDS] = NOMINAL_VALUE[_VALUED_KINDS]
        return cls(current, current.copy(), np.full_like(current, _INITIAL_SQUARES))

    def step(self, gradient: Gradient, number: int, rate: float, penalty: float) -> None:
        """Take step `number`, from 1. `penalty` is this batch's share of the L1 penalty."""
        slope = np.concatenate(
            [gradient.piece_values.astype(np.float32), sharing().gradient(gradient.pairs)]
        )
        slope /= UNIT
        self.squares += slope**2
        scale = 1 / np.sqrt(self.squares)

        # Scaling every value up would always lower the cost, so the piece values keep their sum.
        change = _PIECE_STEP * (slope * scale)[_VALUED_KINDS]
        self.current[_VALUED_KINDS] -= change - change.mean()

        positional, steps = self.current[KINDS:], rate * scale[KINDS:]
        positional -= steps * slope[KINDS:]
        positional -= np.clip(positional, -steps * penalty, steps * penalty)

        # Later steps count for more, so the untrained start fades without a chosen cut-off.
        self.average += (self.current - self.average) * (4 / (number + 3))


def as_tables(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The piece values and the table of pairs, rounded as a weights file holds them."""
    return np.rint(parameters[:KINDS]), sharing().table(parameters[KINDS:] * WEIGHT_SCALE)
