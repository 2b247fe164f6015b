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
    # Plies until it is mated, if the judge sees that.
    mated_in: int | None


class Judge:
    """Follows one game. A player's own score would not do: it may be noise, or on any scale."""

    def __init__(self) -> None:
        self._searcher = Searcher(load_weights(WEIGHTS).evaluation)
        self._lost_since: dict[int, int] = {}

    def outlook(self, board: Board) -> Outlook:
        """To be asked on each of a side's turns, in order."""
        result = self.assess(board)
        if result.score > LOST_SCORE:
            self._lost_since.pop(board.turn, None)
            return Outlook(None, None)
        # The minimum allows for moves taken back in a GUI.
        since = min(self._lost_since.get(board.turn, board.ply), board.ply)
        self._lost_since[board.turn] = since
        return Outlook(board.ply - since, mated_in(result))

    def assess(self, board: Board) -> SearchResult:
        return self._searcher.search(board, DEPTH_IN_CHECK if board.in_check() else DEPTH)


def mated_in(result: SearchResult) -> int | None:
    return -result.mate_in if result.mate_in is not None and result.score < 0 else None
