"""A match's score, how sure it is, and the rating differences that it stands for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)
# Shogi Club 24 expects a score of 0.5 + 0.00125 * difference, and moves a rating by
# (difference ± 400) / 25 after each game.
CLUB24_SLOPE = 0.00125
CLUB24_WIN = 400
CLUB24_DIVISOR = 25


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


def estimate_score(points: Sequence[float]) -> Estimate:
    """The mean of a player's points (1, ½ or 0), with Wilson's interval.

    Games 1 and 2 share an opening, as do 3 and 4, so the variance is taken over these pairs.
    It is expressed as the number of independent games that would be as sure.
    """
    games = len(points)
    score = sum(points) / games
    pairs = [points[first : first + 2] for first in range(0, games, 2)]
    spread = sum((sum(pair) - score * len(pair)) ** 2 for pair in pairs)
    coin = score * (1 - score)
    # Two imagined pairs of independent games keep a few even pairs from looking certain.
    worth = games * coin * (games + 4) / (spread + 4 * coin) if coin else games
    shrink = Z_95**2 / worth
    centre = (score + shrink / 2) / (1 + shrink)
    margin = Z_95 * math.sqrt(coin / worth + shrink / (4 * worth)) / (1 + shrink)
    return Estimate(
        score, 0.0 if score == 0 else centre - margin, 1.0 if score == 1 else centre + margin
    )


def elo_difference(score: float) -> float:
    """Infinite for a clean sweep."""
    if score in (0, 1):
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def club24_difference(score: float) -> float:
    """The difference at which Shogi Club 24 expects this score; never beyond ±400."""
    return (score - 0.5) / CLUB24_SLOPE


def club24_after(points: Sequence[float]) -> float:
    """Where Club 24's update leaves a player who starts level with an opponent of fixed rating."""
    difference = 0.0
    for point in points:
        difference += (CLUB24_WIN * (2 * point - 1) - difference) / CLUB24_DIVISOR
    return difference
