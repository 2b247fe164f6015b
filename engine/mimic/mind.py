"""From a position to the moves that a person would consider: a glance, reflection, and a check."""

import random

import numpy as np

from engine.core.board import Board
from engine.core.moves import NO_MOVE, to_usi
from engine.core.searcher import Searcher
from engine.learning.examples import phase_of
from engine.mimic import check
from engine.mimic.context import CONTEXT, MEMORY, describe_context
from engine.mimic.glance import ANYONE, GLANCE, LIKELIEST, Glance, Glancer
from engine.mimic.model import Model
from engine.mimic.network import rating_terms
from engine.mimic.person import AGAINST_A_PERSON, NOBODY
from engine.mimic.reflection import Batch, Reflection, log_chances, reflect

# After reflection, a move with a smaller chance than this no longer comes to mind.
_SMALLEST_CHANCE = 0.012


class Mind:
    """What it finds depends on the game so far, and not on earlier calls."""

    def __init__(self, model: Model, rating: int) -> None:
        self._model, self._rating = model, rating
        evaluation = model.weights.evaluation
        # Where there is a second look, the rating enters there.
        self._glancer = Glancer(model.table, evaluation, ANYONE if model.reflection else rating)
        self.searcher = Searcher(evaluation)
        self._remembered: dict[tuple[str, bytes], Glance] = {}

    def candidates(
        self, board: Board, person: np.ndarray, dice: random.Random | None, played: int = NO_MOVE
    ) -> check.Candidates | None:
        """None if there is no legal move. Without dice, the likeliest moves alone."""
        glance = self._glancer.glance(board, dice, played)
        if not glance["size"]:
            return None
        places, chances = np.arange(glance["size"]), glance["log_chances"]
        if self._model.reflection:
            chances = self._reflect(self._model.reflection, board, glance, person)
            places = np.flatnonzero(chances + glance["log_counts"] >= np.log(_SMALLEST_CHANCE))

        moves = [to_usi(move) for move in glance["moves"][places].tolist()]
        scores = np.array(self.searcher.score_moves(board, moves, check.DEPTH))
        # The best of the likeliest, so that a lucky draw does not make them all look bad.
        best = scores[: max(1, (places < LIKELIEST).sum())].max()
        facts = check.facts_of(
            chances[places],
            scores,
            best,
            phase_of(board.ply),
            rating_terms(np.array(self._rating))[0],
            person["opponent"][0] == AGAINST_A_PERSON,
        )
        return check.Candidates(moves, scores, chances[places], glance["log_counts"][places], facts)

    def _reflect(
        self, network: Reflection, board: Board, glance: Glance, person: np.ndarray
    ) -> np.ndarray:
        glances, contexts = self._recall(board, glance), np.zeros(2, CONTEXT)
        describe_context(board.position, glances, person, contexts)
        describe_context(board.position, glances, NOBODY, contexts[1:])
        batch = Batch.of(glances[[-1, -1]], contexts, np.full(2, self._rating))
        theirs, anyones = reflect(network, batch).logits
        logits = anyones + self._model.temper.resolve * (theirs - anyones)
        return log_chances(logits, batch.log_counts[0])

    def _recall(self, board: Board, now: Glance) -> np.ndarray:
        """The glances of the mover's last turns, oldest first, and of this one."""
        earlier, glances = board.copy(), {_name(board): now}
        while earlier.ply >= 2 and len(glances) <= MEMORY:
            earlier.pop()
            earlier.pop()
            known = self._remembered.get(_name(earlier))
            glances[_name(earlier)] = self._glancer.glance(earlier) if known is None else known
        self._remembered = glances
        return np.frombuffer(
            bytearray().join(each.data for each in reversed(glances.values())), GLANCE
        )


def _name(board: Board) -> tuple[str, bytes]:
    return board.start_sfen, board.position["past_moves"][: board.ply].tobytes()
