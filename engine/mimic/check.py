"""A short search over the moves that come to mind, as a person reads before playing.

The network cannot see three plies ahead, so on its own it would walk into traps more often than
people do. The check does not forbid a bad move. It weighs each candidate by its loss, with weights
fitted to people's choices, so that errors of each size keep their human frequency.
"""

from dataclasses import dataclass

import numpy as np

from engine.core.board import Board
from engine.core.moves import to_usi
from engine.core.searcher import Searcher
from engine.core.searchstate import KNOWN_WIN
from engine.learning.examples import phase_of
from engine.mimic.glance import LIKELIEST, Glance
from engine.mimic.network import rating_terms

DEPTH = 3
_LOSS_EDGES = np.array([1, 100, 250, 500, 1000, 2000])
_CLEAR_LEAD = 700
# What is known of a candidate, by what is known of its position.
SHAPE = (len(_LOSS_EDGES) + 3, 7)


@dataclass(frozen=True)
class Candidates:
    moves: list[str]
    scores: np.ndarray
    log_probabilities: np.ndarray
    # The log of how many moves each one stands in for.
    log_counts: np.ndarray
    # For each move, an array of SHAPE.
    facts: np.ndarray

    def logits(self, weights: np.ndarray, caution: float = 1) -> np.ndarray:
        terms = (self.facts * weights).sum(axis=2)
        return self.log_probabilities + terms[:, 0] + caution * terms[:, 1:].sum(axis=1)


def read_candidates(searcher: Searcher, board: Board, rating: int, glance: Glance) -> Candidates:
    size = glance["size"]
    moves = [to_usi(move) for move in glance["moves"][:size].tolist()]
    log_probabilities, log_counts = glance["log_chances"][:size], glance["log_counts"][:size]
    scores = np.array(searcher.score_moves(board, moves, DEPTH))
    best = scores[:LIKELIEST].max()
    of_moves = np.column_stack(
        [
            log_probabilities,
            (best - scores)[:, None] >= _LOSS_EDGES,
            scores >= KNOWN_WIN,
            scores <= -KNOWN_WIN,
        ]
    )
    strength, _, unrated = rating_terms(np.array(rating))
    phase = phase_of(board.ply)
    of_position = [1, strength, unrated, phase == 0, phase == 2]
    of_position += [best > _CLEAR_LEAD, best < -_CLEAR_LEAD]
    facts = of_moves[:, :, None] * np.array(of_position, float)
    return Candidates(moves, scores, log_probabilities, log_counts, facts)


def fit_check(choices: list[tuple[Candidates, int]]) -> np.ndarray:
    """The weights under which the recorded choices are likeliest."""
    from scipy.optimize import minimize

    sizes = [len(candidates.moves) for candidates, _ in choices]
    starts = np.cumsum(sizes) - sizes
    played = starts + [choice for _, choice in choices]
    facts = np.concatenate([each.facts for each, _ in choices]).reshape(sum(sizes), -1)
    base = np.concatenate([each.log_probabilities + each.log_counts for each, _ in choices])

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = base + facts @ weights
        logits -= np.repeat(np.logaddexp.reduceat(logits, starts), sizes)
        errors = np.exp(logits)
        errors[played] -= 1
        # A standard normal prior keeps the weight of a rare fact near 0.
        return weights @ weights / 2 - logits[played].sum(), weights + errors @ facts

    return minimize(cost, np.zeros(facts.shape[1]), jac=True, method="L-BFGS-B").x.reshape(SHAPE)
