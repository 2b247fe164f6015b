"""One player in one game, thinking in the background so that the GUI can interrupt."""

import random
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from engine.core.board import Board
from engine.core.searcher import DEEPEST, SearchResult
from engine.errors import EngineError
from engine.players.book import BOOK_PLIES, position_key, shipped_book
from engine.players.outlook import Judge
from engine.players.player import SearchPlayer, open_player
from engine.players.resignation import shipped_resignation
from engine.players.spec import PlayerSpec
from engine.rules.record import START_SFEN
from engine.usi.go import Go


class Session:
    def __init__(self, spec: PlayerSpec, seed: int, send: Callable[[str], None]) -> None:
        self._send = send
        self._seed = seed
        self._resources = ExitStack()
        self._player = self._resources.enter_context(open_player(spec, seed))
        self._thread: threading.Thread | None = None
        self._stopped = threading.Event()
        self._may_answer = threading.Event()
        self._go = Go()
        self.new_game()
        # Compile now, while no clock is running.
        self._judge.assess(Board())
        if not isinstance(self._player, SearchPlayer):
            self._player.choose(Board())

    def new_game(self) -> None:
        """Seed 0 gives another opening and another way of losing each time."""
        self.finish()
        self._dice = random.Random(self._seed or None)
        self._book_plies = self._dice.choice(BOOK_PLIES)
        self._way_of_losing = shipped_resignation().draw(self._dice.getrandbits(32))
        self._judge = Judge()

    def go(self, board: Board, go: Go, use_book: bool, resign: bool) -> None:
        self.finish()
        self._go = go
        self._stopped.clear()
        self._may_answer.clear()
        if not (go.infinite or go.ponder):
            self._may_answer.set()
        self._thread = threading.Thread(
            target=self._answer, args=(board.copy(), use_book, resign), daemon=True
        )
        self._thread.start()

    def ponder_hit(self) -> None:
        self._may_answer.set()

    def stop(self) -> None:
        self._stopped.set()
        self._may_answer.set()
        if self._thread and isinstance(self._player, SearchPlayer):
            self._player.searcher.stop()
        self.finish()

    def finish(self) -> None:
        """Wait for the move, unless it would never come."""
        if self._thread and not self._may_answer.is_set():
            self.stop()
        if self._thread:
            self._thread.join()
            self._thread = None

    def close(self) -> None:
        self.stop()
        self._resources.close()

    def _answer(self, board: Board, use_book: bool, resign: bool) -> None:
        move = "resign"
        try:
            if self._go.ponder:
                # Thinking on the opponent's time would make the player stronger than it is rated.
                self._may_answer.wait()
            move = self._decide(board, use_book, resign)
        except EngineError as error:
            self._send(f"info string Error: {error}")
        finally:
            self._may_answer.wait()
            self._send(f"bestmove {move}")

    def _decide(self, board: Board, use_book: bool, resign: bool) -> str:
        if board.can_declare():
            return "win"
        if not board.legal_moves():
            return "resign"
        if not self._go.infinite:
            if use_book and (move := self._book_move(board)):
                self._send(f"info nodes 0 pv {move}")
                return move
            if resign and self._gives_up(board):
                return "resign"
        return self._think(board).move or "resign"

    def _book_move(self, board: Board) -> str | None:
        if board.ply >= self._book_plies:
            return None
        return shipped_book().choose(position_key(board.sfen()), self._dice)

    def _gives_up(self, board: Board) -> bool:
        outlook = self._judge.outlook(board)
        # A game from another position may begin far behind, as a handicap does, and not be lost.
        if board.start_sfen != START_SFEN and outlook.mated_in is None:
            return False
        return self._way_of_losing.resigns(outlook)

    def _think(self, board: Board) -> SearchResult:
        player, go, started = self._player, self._go, time.monotonic()

        def report(result: SearchResult) -> None:
            self._send(_info(result, time.monotonic() - started))

        if not isinstance(player, SearchPlayer):
            result = player.choose(board)
            report(result)
            return result

        reported = []

        def after_iteration(result: SearchResult) -> None:
            report(result)
            reported.append(result)
            # A stop that came just before the search began has not reached it.
            if self._stopped.is_set():
                player.searcher.stop()

        if go.infinite or go.depth or go.nodes:
            depth, nodes, seconds = go.depth or DEEPEST, go.nodes, go.seconds
        else:
            depth, nodes = player.depth_for(board), player.spec.nodes
            seconds = min(filter(None, (player.spec.seconds, go.seconds)), default=None)
        result = player.searcher.search(
            board, depth, nodes, None if go.infinite else seconds, after_iteration
        )
        if result not in reported:
            report(result)
        return result


def _info(result: SearchResult, seconds: float) -> str:
    score = f"cp {result.score}" if result.mate_in is None else f"mate {result.mate_in}"
    line = f" pv {' '.join(result.pv)}" if result.pv else ""
    return (
        f"info depth {result.depth} score {score} nodes {result.nodes} "
        f"nps {result.nodes / max(seconds, 1e-6):.0f} time {seconds * 1000:.0f}{line}"
    )
