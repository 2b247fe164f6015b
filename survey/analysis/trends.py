"""Whether ratings change with a game's place in the order, or with the rater's own strength."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from survey.analysis.comparisons import HUMAN
from survey.analysis.crossed import Estimate, Panel, Weights
from survey.analysis.errors import NotComputable, attempt
from survey.analysis.language import gettext as _

FEWEST_RATERS = 3
# Each side of the test, and the gap between them, which is how well raters tell them apart.
_ENGINE = "engine"
_SLOPES: dict[str, Weights] = {
    "human": {HUMAN: 1},
    "engines": {_ENGINE: 1},
    "gap": {HUMAN: 1, _ENGINE: -1},
}


@dataclass(frozen=True, slots=True)
class Trend:
    """The change in rating for one unit of a covariate."""

    human: Estimate | NotComputable
    engines: Estimate | NotComputable
    gap: Estimate | NotComputable


def trend(ratings: pd.DataFrame, covariate: pd.Series) -> Trend:
    return Trend(**{name: attempt(slope, ratings, covariate, v) for name, v in _SLOPES.items()})


def slope(ratings: pd.DataFrame, covariate: pd.Series, sides: Weights) -> Estimate:
    """Least-squares slopes within games, for the human and the engine games, weighted by `sides`.

    A slope is the mean of x·y / mean(x²) over the centred values, so the crossed estimator
    gives its error over both raters and games.
    """
    side = np.where(ratings["condition"] == HUMAN, HUMAN, _ENGINE)
    frame = ratings.assign(x=covariate.astype(float), condition=side, group="")
    frame = frame[frame["condition"].isin(list(sides))]
    if frame["participant"].nunique() < FEWEST_RATERS:
        raise NotComputable(_("This needs at least three raters."))
    columns = ["x", "score"]
    centred = frame[columns] - frame.groupby("game")[columns].transform("mean")
    spread = (centred["x"] ** 2).groupby(frame["condition"]).transform("mean")
    if (spread < 1e-12).any():
        raise NotComputable(_("The raters of each game do not differ in this respect."))
    products = (centred["x"] * centred["score"] / spread).to_numpy()
    return Panel(frame, products).contrast({"": 1}, sides)


def order_effect(ratings: pd.DataFrame) -> Trend:
    """The change from the first place in a participant's order to the last."""
    if "position" not in ratings or ratings["position"].nunique() < 2:
        raise NotComputable(_("This needs ratings from at least two places in the order."))
    position = ratings["position"]
    return trend(ratings, position / (position.max() - position.min()))
