"""From estimates to verdicts. "Not significant" is never a pass."""

from enum import StrEnum

import numpy as np

SIGNIFICANCE = 0.05
# Two one-sided tests at 5% are one interval at 90%.
EQUIVALENCE_LEVEL = 0.90
DEFAULT_MARGIN = 0.5


class Verdict(StrEnum):
    DISTINGUISHABLE = "distinguishable"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjusted p values, for the family along the first axis."""
    order = np.argsort(p, axis=0)
    remaining = np.arange(len(p), 0, -1).reshape(-1, *[1] * (p.ndim - 1))
    stepped = np.maximum.accumulate(np.take_along_axis(p, order, 0) * remaining, axis=0)
    return np.take_along_axis(np.minimum(stepped, 1), np.argsort(order, axis=0), 0)


def verdict(p_adjusted: float, interval: tuple[float, float], margin: float) -> Verdict:
    """`interval` is at `EQUIVALENCE_LEVEL`."""
    if p_adjusted < SIGNIFICANCE:
        return Verdict.DISTINGUISHABLE
    if -margin < interval[0] and interval[1] < margin:
        return Verdict.EQUIVALENT
    return Verdict.INCONCLUSIVE
