"""python-shogi replays each generated game, so that a fault in our rules cannot reach a study."""

import shogi

from engine.errors import EngineError
from engine.rules.record import Record


class RefereeError(EngineError):
    """The two implementations of the rules disagree."""


def confirm(record: Record) -> None:
    board = shogi.Board(record.start_sfen)
    for number, usi in enumerate(record.moves, 1):
        move = shogi.Move.from_usi(usi)
        # `push` itself checks nothing.
        if not board.is_legal(move):
            raise RefereeError(f"python-shogi rejects move {number}, {usi}, in {board.sfen()}")
        board.push(move)
    if record.ending == "mate" and any(board.legal_moves):
        raise RefereeError(f"python-shogi sees no mate in {board.sfen()}")
    if record.ending == "repetition" and not board.is_fourfold_repetition():
        raise RefereeError(f"python-shogi sees no repetition in {board.sfen()}")
