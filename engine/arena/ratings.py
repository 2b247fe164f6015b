"""Ratings that best explain a table of matches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arena.score import CLUB24_SLOPE

ELO_PER_LOG_ODDS = 400 / math.log(10)
# Each player draws this much of an imagined game, so that a clean sweep has a finite rating.
IMAGINED_GAMES = 1.0
RESAMPLES = 1000

Vector = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Pairing:
    """A match between two players, given by their numbers, and the first one's points."""

    first: int
    second: int
    points: Sequence[float]


class Crosstable:
    """Ratings are differences from the player `anchor`, to whom all must be linked by matches."""

    def __init__(self, players: int, pairings: Sequence[Pairing], anchor: int) -> None:
        self._anchor = anchor
        signs = np.zeros((len(pairings), players))
        for row, pairing in zip(signs, pairings, strict=True):
            row[[pairing.first, pairing.second]] = 1, -1
        self._signs = np.delete(signs, anchor, axis=1)
        self._games = np.array([len(pairing.points) for pairing in pairings], float)
        self._imagined = IMAGINED_GAMES * players / (2 * len(pairings))
        self.scores: Vector = np.array([np.mean(pairing.points) for pairing in pairings])

    def elo(self, scores: Vector) -> Vector:
        """The Bradley–Terry model, fitted by Newton's method."""
        games = self._games + self._imagined
        points = scores * self._games + self._imagined / 2
        strengths = np.zeros(self._signs.shape[1])
        for _ in range(100):
            expected = 1 / (1 + np.exp(-self._signs @ strengths))
            step = self._solve(games * expected * (1 - expected), points - games * expected)
            strengths += step
            if np.abs(step).max() < 1e-6:
                break
        return np.insert(strengths * ELO_PER_LOG_ODDS, self._anchor, 0)

    def club24(self, scores: Vector) -> Vector:
        """The ratings at which Shogi Club 24's updates cancel out for every player."""
        ratings = self._solve(self._games, self._games * (scores - 0.5) / CLUB24_SLOPE)
        return np.insert(ratings, self._anchor, 0)

    def resampled_scores(self, seed: int) -> NDArray[np.float64]:
        """Scores that the matches might as well have had, a row for each of many reruns.

        They are drawn from the fitted model, because resampling a short match that one side
        swept would show no uncertainty at all.
        """
        strengths = np.delete(self.elo(self.scores), self._anchor) / ELO_PER_LOG_ODDS
        expected = 1 / (1 + np.exp(-self._signs @ strengths))
        dice = np.random.default_rng(seed)
        wins = dice.binomial(self._games.astype(int), expected, (RESAMPLES, len(expected)))
        return wins / self._games

    def _solve(self, weights: Vector, residuals: Vector) -> Vector:
        curvature = self._signs.T @ (weights[:, None] * self._signs)
        return np.linalg.solve(curvature, self._signs.T @ residuals).astype(np.float64)
