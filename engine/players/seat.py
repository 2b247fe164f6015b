"""A player at one game. Matches, the USI server and live games all play through a seat."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from engine.core.board import Board
from engine.core.searcher import SearchResult
from engine.players.conventions import Habits
from engine.players.limit import NO_LIMIT, Limit
from engine.players.outlook import Onlooker
from engine.players.player import Player, SearchPlayer
from engine.rules.record import START_SFEN

# As USI writes them.
RESIGN, DECLARE = "resign", "win"


@dataclass(frozen=True, slots=True)
class Reply:
    # A move in USI notation, RESIGN or DECLARE.
    move: str
    seconds: float
    # What the player found; None if it was not asked.
    search: SearchResult | None = None


class Seat:
    """A reply depends on the game so far and not on earlier calls, so any game can be resumed."""

    def __init__(self, player: Player, habits: Habits) -> None:
        self._player = player
        self._habits = habits
        self._onlooker = Onlooker()

    def move(
        self,
        game: Board,
        limit: Limit = NO_LIMIT,
        on_iteration: Callable[[SearchResult], None] | None = None,
    ) -> Reply:
        started, search = time.monotonic(), None
        if not (move := self._without_thinking(game)):
            if isinstance(self._player, SearchPlayer):
                search = self._player.choose(game, limit, on_iteration)
            else:
                search = self._player.choose(game)
            move = search.move or RESIGN
        return Reply(move, time.monotonic() - started, search)

    def _without_thinking(self, game: Board) -> str | None:
        if game.can_declare():
            return DECLARE
        if move := self._habits.opening_move(game):
            return move
        return RESIGN if not game.legal_moves() or self._gives_up(game) else None

    def _gives_up(self, game: Board) -> bool:
        way = self._habits.way_of_losing
        if way is None or way.mated:
            return False
        outlook = self._onlooker.outlook(game)
        # A game from another position may begin far behind, as a handicap does, and not be lost.
        if game.start_sfen != START_SFEN and outlook.mated_in is None:
            return False
        return way.resigns(outlook)
