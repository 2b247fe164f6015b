"""One opinion of when a game is lost, for people's games and for every player's."""

from dataclasses import dataclass

from engine.core.board import Board
from engine.core.searcher import Searcher, SearchResult
from engine.weights import load_weights

WEIGHTS = "standard"
LOST_SCORE = -2000
DEPTH = 2
# In check there are few moves, so it is cheap to look further for a mate.
DEPTH_IN_CHECK = 4


@dataclass(frozen=True, slots=True)
class Outlook:
    """How badly the side to move stands."""

    # Plies since its position became lost and stayed so; None if it is not lost.
    lost_for: int | None
    # Plies until it is mated, if the onlooker sees that.
    mated_in: int | None


class Onlooker:
    """A player's own score would not do: it may be noise, or on any scale."""

    def __init__(self) -> None:
        self._searcher = Searcher(load_weights(WEIGHTS).evaluation)

    def outlook(self, board: Board) -> Outlook:
        now = self._assess(board)
        if now.score > LOST_SCORE:
            return Outlook(None, None)
        earlier, lost_for = board.copy(), 0
        while earlier.ply >= 2:
            earlier.pop()
            earlier.pop()
            if self._assess(earlier).score > LOST_SCORE:
                break
            lost_for += 2
        return Outlook(lost_for, None if now.mate_in is None else -now.mate_in)

    def _assess(self, board: Board) -> SearchResult:
        return self._searcher.search(board, DEPTH_IN_CHECK if board.in_check() else DEPTH)
