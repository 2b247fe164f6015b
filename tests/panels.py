"""Tables of ratings for the tests of the analysis."""

from functools import cache
from pathlib import Path

import numpy as np

from survey.analysis.dataset import Dataset
from survey.analysis.ratings_file import read_ratings
from survey.analysis.results import Results
from survey.analysis.simulation import Variances, deviations, layout, on_the_scale

STATISTICS = Path(__file__).parent / "data" / "statistics"
CONDITIONS = ["proposed", "noise", "depth-only", "human"]
GROUPS = {"professional": "Professional", "amateur": "Amateur"}


def stored_panel(name="small_panel"):
    return _read(name).copy()


@cache
def _read(name):
    return read_ratings(STATISTICS / f"{name}.csv")[0].ratings


def simulated_panel(raters=(5, 6), games=5, subset=None, seed=0):
    """Ratings with no true difference, each rater's in a random order."""
    rng = np.random.default_rng(seed)
    sizes = dict(zip(GROUPS, raters, strict=True))
    ratings = layout(sizes, dict.fromkeys(CONDITIONS, games), subset, rng)
    ratings = ratings.sample(frac=1, random_state=rng, ignore_index=True)
    return ratings.assign(
        score=on_the_scale(3 + deviations(ratings, Variances(), 1, rng)[:, 0]).astype(int),
        position=ratings.groupby("participant").cumcount() + 1,
        remembered=False,
        left_out="",
    )


def results_of(ratings, **settings):
    return Results(Dataset(ratings, CONDITIONS, GROUPS, **settings))
