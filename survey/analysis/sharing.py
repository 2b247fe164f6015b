"""What may be published of raters who refused to share their data.

A reader has the sharers' ratings, and can subtract them from any mean of everyone's. What is left
must say nothing of one game.
"""

from collections.abc import Collection

import pandas as pd

from survey.analysis.exclusions import LeftOut

FEWEST_GAMES = 3


def of_sharers(ratings: pd.DataFrame, refusers: Collection[str]) -> pd.DataFrame:
    """As in the public export, which drops a game only if a sharer remembered it."""
    theirs = ratings[~ratings["participant"].isin(refusers)]
    why = theirs["left_out"]
    remembered = theirs["game"].isin(theirs.loc[why == LeftOut.REMEMBERED, "game"])
    return theirs.assign(left_out=why.where((why != LeftOut.GAME_REMEMBERED) | remembered, ""))


def safe_to_pool(
    ratings: pd.DataFrame, refusers: Collection[str], unfinished: Collection[str]
) -> pd.DataFrame:
    """Without those of the refusers' ratings that two published means could single out."""
    hidden = ratings[ratings["participant"].isin(refusers)]
    # Every published mean takes all of such a cell, or none of it.
    cells = hidden.assign(unfinished=hidden["participant"].isin(unfinished)).groupby(
        ["group", "condition", "left_out", "unfinished"]
    )
    return ratings.drop(hidden.index[cells["game"].transform("nunique") < FEWEST_GAMES])
