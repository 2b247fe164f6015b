"""The player that draws its moves from a model of what people of a given rating play."""

import random

import numpy as np

from engine.core.board import Board
from engine.core.searcher import Searcher, SearchResult
from engine.core.searchstate import MATE
from engine.learning.examples import phase_of
from engine.mimic import check
from engine.mimic.glance import Glancer
from engine.mimic.model import Model, load_model
from engine.players.seeds import derive_seed

# People also avoid blunders that lie beyond the check's depth. Weighing the losses in sight this
# many times over gave the validation players' rate of blunders in each phase.
_CAUTION_BY_PHASE = (4.5, 2.0, 2.1)
# A strong player's surprising moves are often insights, but a draw can only copy the surprise.
# So each 500 points above 1300 sharpen the draw this much, and each 500 below flatten it.
_SHARPENING = 1.2
# Caution grows this much with each 500 above 1300, so that the dial reaches the other variants.
_GROWING_CAUTION = 1.5


class Mimic:
    def __init__(
        self, rating: int, temperature: float = 1.0, seed: int = 0, model: Model | None = None
    ) -> None:
        self._rating, self._temperature, self._seed = rating, temperature, seed
        steps = (rating - 1300) / 500
        self._sharpness = _SHARPENING**steps
        self._cautions = [each * _GROWING_CAUTION ** max(steps, 0) for each in _CAUTION_BY_PHASE]
        self._model = model or load_model()
        self._glancer = Glancer(self._model.table, self._model.weights.evaluation, rating)
        self._searcher = Searcher(self._model.weights.evaluation)
        self.sha256 = self._model.sha256

    def choose(self, board: Board) -> SearchResult:
        """At temperature 0, the likeliest move."""
        dice = random.Random(derive_seed(self._seed, board.key, board.ply))
        glance = self._glancer.glance(board, dice if self._temperature else None)
        if not glance["size"]:
            return SearchResult(None, -MATE, 0, 0, ())
        candidates = check.read_candidates(self._searcher, board, self._rating, glance)
        # Caution corrects the errors of drawing, so it fades with the temperature.
        caution = 1 + (self._cautions[phase_of(board.ply)] - 1) * min(self._temperature, 1)
        logits = candidates.logits(self._model.check, caution)
        if self._temperature:
            temperature = self._temperature / self._sharpness
            logits = (logits - logits.max()) / temperature + candidates.log_counts
            (chosen,) = dice.choices(range(len(logits)), np.exp(logits - logits.max()).tolist())
        else:
            chosen = int(logits.argmax())
        move, score = candidates.moves[chosen], int(candidates.scores[chosen])
        return SearchResult(move, score, check.DEPTH, self._searcher.nodes, (move,))
