"""A table of matches as a game. One rating for each player cannot show a cycle, but this can."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from engine.theory.matrix import Floats, solve_matrix

# A clean sweep counts as this score when the scores of unplayed matches are predicted.
SWEEP = 0.975


def equilibrium(names: Sequence[str], scores: Sequence[Sequence[float | None]]) -> dict[str, Any]:
    """The mix of players that no player outscores, and the cycles of three, clearest first.

    `scores` has each row's score against each column, and None where the two did not meet.
    """
    played = np.array(scores, float)
    table = np.where(np.isnan(played), _predicted(played), played)
    mix = solve_matrix(table).row.round(6)
    return {
        "mix": {name: float(share) for name, share in zip(names, mix, strict=True) if share},
        "score_against_mix": dict(zip(names, (table @ mix).round(4).tolist(), strict=True)),
        "predicted_pairs": int(np.isnan(played).sum()) // 2,
        "cycles": [
            {"players": [names[player] for player in cycle], "scores": wins}
            for cycle, wins in sorted(_cycles(played), key=lambda found: -min(found[1]))
        ],
    }


def _predicted(played: Floats) -> Floats:
    """Scores from strengths fitted to the log-odds by least squares, which has no cycles."""
    winners, losers = np.nonzero(~np.isnan(played))
    scores = played[winners, losers].clip(1 - SWEEP, SWEEP)
    signs = np.eye(len(played))[winners] - np.eye(len(played))[losers]
    strengths = np.linalg.lstsq(signs, np.log(scores / (1 - scores)))[0]
    return 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))


def _cycles(played: Floats) -> list[tuple[list[int], list[float]]]:
    found = []
    for a, b, c in combinations(range(len(played)), 3):
        for cycle in ([a, b, c], [a, c, b]):
            wins = played[cycle, [*cycle[1:], a]]
            if (wins > 0.5).all():
                found.append((cycle, wins.tolist()))
    return found
