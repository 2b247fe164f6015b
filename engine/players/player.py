"""Players ready to move, made from their descriptions."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Protocol

from engine.core.board import Board
from engine.core.searcher import DEEPEST, Searcher, SearchResult
from engine.players.limit import NO_LIMIT, Limit
from engine.players.outside import OutsidePlayer
from engine.players.seeds import whole_depth
from engine.players.spec import MAX_DEPTH, MimicSpec, OutsideSpec, PlayerSpec, SearchSpec
from engine.weights import load_weights

# Different openings often transpose. Without a little noise after the book, a quarter of 100
# `depth-only` games became copies of another.
VARIETY_NOISE = 25
VARIETY_PLIES = 40


class Player(Protocol):
    # What identifies the player beyond its settings, as headers of a record.
    provenance: dict[str, str]

    def choose(self, board: Board, limit: Limit = NO_LIMIT) -> SearchResult:
        """The move to play. A result without a move is a resignation."""


class SearchPlayer:
    """Alpha-beta search with learned weights: each of the paper's variants is one of these."""

    def __init__(self, spec: SearchSpec, seed: int, varied: bool = False) -> None:
        weights = load_weights(spec.weights)
        self._spec = spec
        self._seed = seed
        self.searcher = Searcher(weights.evaluation, noise=spec.noise, seed=seed)
        self._early_searcher = self.searcher
        if varied and spec.noise < VARIETY_NOISE:
            self._early_searcher = Searcher(weights.evaluation, noise=VARIETY_NOISE, seed=seed)
        self.provenance = {"WEIGHTS_SHA256": weights.sha256}

    def choose(self, board: Board, limit: Limit = NO_LIMIT) -> SearchResult:
        if limit.depth or limit.nodes:
            depth, nodes, seconds = limit.depth or DEEPEST, limit.nodes, None
        else:
            depth = whole_depth(self._spec.depth or MAX_DEPTH, self._seed, board.sfen())
            nodes, seconds = self._spec.nodes, self._spec.seconds
        searcher = self._early_searcher if board.ply < VARIETY_PLIES else self.searcher
        return searcher.search(board, depth, nodes, limit.cut(seconds), limit.on_iteration)


class MimicPlayer:
    def __init__(self, spec: MimicSpec, seed: int) -> None:
        # Late, so that the other players do not wait for the mimic's kernels.
        from engine.mimic.model import load_model
        from engine.players.mimic import Mimic

        self._mimic = Mimic(spec.rating, spec.temperature, seed, load_model(spec.model))
        self.provenance = {"WEIGHTS_SHA256": self._mimic.sha256}

    def choose(self, board: Board, limit: Limit = NO_LIMIT) -> SearchResult:
        return self._mimic.choose(board)


@contextmanager
def open_player(spec: PlayerSpec, seed: int = 0, varied: bool = False) -> Iterator[Player]:
    """A player with a fresh memory. The seed fixes its noise and every other choice it makes.

    `varied` is for playing many games, which must differ from each other.
    """
    if isinstance(spec, OutsideSpec):
        with closing(OutsidePlayer(spec, seed)) as player:
            yield player
    elif isinstance(spec, MimicSpec):
        yield MimicPlayer(spec, seed)
    else:
        yield SearchPlayer(spec, seed, varied)
