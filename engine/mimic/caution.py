"""How much more the check must count, for drawn moves to blunder only as often as people's do.

A person's surprising move often rests on something that the model cannot see, while a drawn one
is merely surprising. So people's blunders are counted by a deeper search than the check's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from engine.core.board import Board
from engine.core.evaluation import make_evaluation
from engine.core.moves import from_usi
from engine.core.pieces import NOMINAL_VALUE
from engine.core.search import alpha_beta, score_move
from engine.core.searchstate import INFINITE, begin_search, new_search
from engine.mimic.check import Candidates
from engine.mimic.leanings import kinds_of

_DEPTH, _BLUNDER, _DECIDED = 5, 500, 3000
_BOUNDS = (1, 5)
_MATERIAL = make_evaluation(NOMINAL_VALUE)


class Hindsight(NamedTuple):
    """Which of a position's candidates are blunders, and whether the person's move was."""

    candidates: Candidates
    kinds: np.ndarray
    blunders: np.ndarray
    person_blundered: bool


def in_hindsight(board: Board, candidates: Candidates, played: str) -> Hindsight:
    position, search = board.copy().position, new_search()
    begin_search(position, _MATERIAL, search)
    for depth in range(1, _DEPTH + 1):
        best = alpha_beta(position, _MATERIAL, search, 0, depth, -INFINITE, INFINITE)
    # Whether a move falls below a bar is much quicker to find than its score.
    bar = min(best, _DECIDED) - _BLUNDER
    is_blunder = {
        move: bar >= -_DECIDED
        and score_move(position, _MATERIAL, search, from_usi(move), _DEPTH, bar, bar + 1) <= bar
        for move in dict.fromkeys([*candidates.moves, played])
    }
    blunders = np.array([is_blunder[move] for move in candidates.moves])
    return Hindsight(candidates, kinds_of(board, candidates.moves), blunders, is_blunder[played])


def fit_caution(
    positions: Sequence[Hindsight],
    weights: np.ndarray,
    leanings: np.ndarray,
    sharpness: float = 1,
    allowance: float = 1,
) -> float:
    """The caution at which `allowance` blunders are expected for each that the people made."""

    def mismatch(caution: float) -> float:
        excess = 0.0
        for moves, kinds, blunders, blundered in positions:
            logits = sharpness * (moves.logits(weights, caution) + kinds @ leanings)
            excess += softmax(logits + moves.log_counts) @ blunders - allowance * blundered
        return abs(excess)

    return float(minimize_scalar(mismatch, bounds=_BOUNDS, options={"xatol": 0.05}).x)
