"""The learned network at play. Its sums are integers, so a seed gives one game on any machine."""

import numpy as np

from engine.core.board import Board
from engine.core.evaluation import Evaluation
from engine.core.moves import MOST_MOVES, to_usi
from engine.core.searcher import searchable_position
from engine.core.searchstate import new_search
from engine.mimic.features import MOVE_FACTS, POSITION_FACTS, ROWS, describe, new_workspace
from engine.mimic.network import OUTPUT, Network, rating_terms

_TABLE_SCALE = 128


def rounded_table(network: Network) -> np.ndarray:
    table = np.rint(network.table * _TABLE_SCALE).astype(np.int16)
    table[network.untouched()] = 0
    return table


class Policy:
    def __init__(self, table: np.ndarray, evaluation: Evaluation) -> None:
        self._table, self._evaluation = table, evaluation
        self._search, self._workspace = new_search(), new_workspace()
        self._position_rows = np.empty(POSITION_FACTS, np.int32)
        self._move_rows = np.empty((MOST_MOVES, MOVE_FACTS), np.int32)

    def rank(self, board: Board, rating: int) -> tuple[list[str], np.ndarray]:
        """The legal moves, likeliest first, and their log probabilities."""
        count = describe(
            searchable_position(board),
            self._evaluation,
            self._search,
            self._workspace,
            self._position_rows,
            self._move_rows,
        )
        if count == 0:
            return [], np.empty(0)
        by_rating = rating_terms(np.array(rating))[:, None] * self._table[ROWS:]
        hidden = (
            self._table[self._move_rows[:count]].sum(axis=1, dtype=np.int32)
            + self._table[self._position_rows].sum(axis=0)
            + np.rint(by_rating).sum(axis=0)
        )
        logits = (hidden.clip(0) * OUTPUT).sum(axis=1) / _TABLE_SCALE
        order = np.argsort(-logits, kind="stable")
        moves = [to_usi(move) for move in self._workspace.moves[order].tolist()]
        return moves, logits[order] - np.logaddexp.reduce(logits)
