"""A player's moves beside people's, in the same positions."""

from typing import Any

import numpy as np

from engine.arena.likeness import bootstrap
from engine.arena.loss import BLUNDER
from engine.learning.examples import PHASES, UNRATED, phase_of

BANDS = ((0, 699), (700, 999), (1000, 1199), (1200, 1499), (1500, 2099), (2100, 9999))
_FEWEST_PEOPLE = 10
_FEWEST_RATED = 200
_NARROWEST_SPREAD = 150


class Positions:
    """The positions tried, as rows of `Examples`."""

    def __init__(self, rows: np.ndarray) -> None:
        self.ratings = rows["rating"]
        self.people = len(np.unique(rows["player"]))
        # A handful of people cannot be resampled, so their games are.
        self.clusters = rows["player" if self.people >= _FEWEST_PEOPLE else "start"]
        phases = np.array([phase_of(ply) for ply in rows["ply"]])
        self.phases = {"all": phases >= 0} | {
            name: phases == index for index, name in enumerate(PHASES) if index in phases
        }
        bands = {
            f"{low}-{high}": (low <= self.ratings) & (self.ratings <= high) for low, high in BANDS
        }
        bands["unrated"] = self.ratings == UNRATED
        self.bands = {name: chosen for name, chosen in bands.items() if chosen.any()}

    def matched(self, matches: np.ndarray) -> dict[str, dict[str, Any]]:
        return {
            kind: {
                name: {
                    "positions": int(chosen.sum()),
                    **bootstrap.share(self.clusters[chosen], matches[chosen]),
                }
                for name, chosen in groups.items()
            }
            for kind, groups in (("phases", self.phases), ("bands", self.bands))
        }

    def loss(self, losses: np.ndarray) -> dict[str, dict[str, bootstrap.Interval]]:
        return {
            name: {
                "mean": bootstrap.mean(self.clusters[chosen], losses[chosen]),
                "blunders": bootstrap.share(self.clusters[chosen], losses[chosen] >= BLUNDER),
                "spread": bootstrap.spread(self.clusters[chosen], losses[chosen]),
            }
            for name, chosen in self.phases.items()
        }

    def equivalent_rating(self, losses: np.ndarray, human_losses: np.ndarray) -> dict[str, Any]:
        """Where the line of (person's loss − player's loss) against the person's rating crosses 0.

        Differences are taken in the same position, since stronger people face other positions.
        The result is held within `range`, the ratings seen: an end of it means "or beyond".
        """
        rated = self.ratings != UNRATED
        ratings, excess = self.ratings[rated], (human_losses - losses)[rated]
        if len(ratings) < _FEWEST_RATED or ratings.std() < _NARROWEST_SPREAD:
            return {"missing": "narrow"}
        ends = int(ratings.min()), int(ratings.max())

        def line(weights: np.ndarray) -> np.ndarray:
            return np.polyfit(ratings, excess, 1, w=np.sqrt(weights))

        def crossing(weights: np.ndarray) -> float:
            slope, height = line(weights)
            return np.clip(height / max(-slope, 1e-9), *ends)

        if bootstrap.estimate(self.clusters[rated], lambda weights: line(weights)[0])["high"] >= 0:
            return {"missing": "no_trend"}
        return {"range": ends, **bootstrap.estimate(self.clusters[rated], crossing)}
