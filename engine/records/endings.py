"""How each format says that a game ended, and who won by that."""

from typing import Literal, NamedTuple

from engine.rules.pieces import OPPONENT
from engine.rules.record import Ending, Record, Side


class Verdict(NamedTuple):
    ending: Ending | None
    # Most formats say only what happened to the player whose turn it was.
    winner: Literal["b", "w", "mover", "opponent"] | None = None

    def winning_side(self, mover: Side) -> Side | None:
        if self.winner == "mover":
            return mover
        return OPPONENT[mover] if self.winner == "opponent" else self.winner


RESIGNED = Verdict("resign", "opponent")
MATED = Verdict("mate", "opponent")
OUT_OF_TIME = Verdict("timeout", "opponent")
LOST_BY_FOUL = Verdict("foul", "opponent")
WON_BY_FOUL = Verdict("foul", "mover")
DECLARED = Verdict("declaration", "mover")
REPETITION = Verdict("repetition")
IMPASSE = Verdict("impasse")
INTERRUPTED = Verdict("interrupt")
DISCONNECTED = Verdict("interrupt", "opponent")
# The king has just reached the other's starting square, so the player to move has lost.
TRY = Verdict("declaration", "opponent")

ENDING_KEY = "ENDING"

# Of several words for one verdict, the writers use the first. JKF shares CSA's.
CSA_VERDICTS = {
    "TORYO": RESIGNED,
    "TSUMI": MATED,
    "TIME_UP": OUT_OF_TIME,
    "+ILLEGAL_ACTION": Verdict("foul", "w"),
    "-ILLEGAL_ACTION": Verdict("foul", "b"),
    "ILLEGAL_MOVE": LOST_BY_FOUL,
    "ILLEGAL_ACTION": WON_BY_FOUL,
    "OUTE_SENNICHITE": Verdict("foul"),
    "KACHI": DECLARED,
    "SENNICHITE": REPETITION,
    "JISHOGI": IMPASSE,
    "HIKIWAKE": IMPASSE,
    "MAX_MOVES": IMPASSE,
    "CHUDAN": INTERRUPTED,
    "MATTA": INTERRUPTED,
    "ERROR": INTERRUPTED,
    "FUZUMI": Verdict(None),
    # From here on the words are 81Dojo's, Shogi Wars', and those of scripts that save games.
    "RESIGN": RESIGNED,
    "DISCONNECT": DISCONNECTED,
    "TRY": TRY,
    "TIMEOUT": OUT_OF_TIME,
    "DRAW_SENNICHI": REPETITION,
    "DRAW_PLY_LIMIT": IMPASSE,
    "DRAW_INVALID": INTERRUPTED,
}
CSA_WINNERS: dict[str, Side] = {"SENTE_WIN": "b", "GOTE_WIN": "w"}
_WARS_ENDINGS: dict[str, Ending] = {
    "TORYO": "resign",
    "CHECKMATE": "mate",
    "TIMEOUT": "timeout",
    "DISCONNECT": "interrupt",
    "OUTE_SENNICHI": "foul",
    "ENTERINGKING": "declaration",
    "TRY": "declaration",
}
CSA_VERDICTS |= {
    f"{name}_{cause}": Verdict(ending, side)
    for name, side in CSA_WINNERS.items()
    for cause, ending in _WARS_ENDINGS.items()
}
KIF_VERDICTS = {
    "投了": RESIGNED,
    "詰み": MATED,
    "詰": MATED,
    "切れ負け": OUT_OF_TIME,
    "時間切れ": OUT_OF_TIME,
    "時間切れ負け": OUT_OF_TIME,
    "Time-up": OUT_OF_TIME,
    "反則勝ち": WON_BY_FOUL,
    "反則負け": LOST_BY_FOUL,
    "反則": Verdict("foul"),
    "入玉勝ち": DECLARED,
    "入玉宣言": DECLARED,
    "宣言勝ち": DECLARED,
    "勝ち宣言": DECLARED,
    "トライ": TRY,
    "千日手": REPETITION,
    "持将棋": IMPASSE,
    "引き分け": IMPASSE,
    "最大手数": IMPASSE,
    "中断": INTERRUPTED,
    "封じ手": INTERRUPTED,
    "接続切れ": DISCONNECTED,
    "切断": DISCONNECTED,
    "待った": INTERRUPTED,
    "エラー": INTERRUPTED,
    "不戦勝": Verdict(None, "mover"),
    "不戦敗": Verdict(None, "opponent"),
    "不詰": Verdict(None),
}
USI_VERDICTS = {
    "resign": RESIGNED,
    "timeout": OUT_OF_TIME,
    "win": DECLARED,
    "rep_draw": REPETITION,
    "draw": IMPASSE,
    "break": INTERRUPTED,
}


def closing_word(record: Record, verdicts: dict[str, Verdict]) -> tuple[str | None, bool]:
    """A format's word for the record's ending, and whether that word implies the right winner."""
    if record.ending is None:
        return None, record.winner is None
    mover = side_to_move(record)
    words = [word for word, verdict in verdicts.items() if verdict.ending == record.ending]
    # Other programs know only the first word, for a foul the first two, and KIF's トライ.
    known = words[: 2 if record.ending == "foul" else 1] + [w for w in words if w == "トライ"]
    for word in known:
        if verdicts[word].winning_side(mover) == record.winner:
            return word, True
    return words[0], False


def csa_closing(record: Record) -> tuple[str | None, bool, dict[str, str]]:
    """As `closing_word`, with any header that it needs.

    CSA has no try rule, and its declaration would win the game for the loser. So that is written
    as a resignation, and a header says what it was.
    """
    if record.ending == TRY.ending and record.winner == TRY.winning_side(side_to_move(record)):
        return "TORYO", True, {ENDING_KEY: "TRY"}
    return *closing_word(record, CSA_VERDICTS), {}


def written_moves(record: Record) -> tuple[str, ...]:
    """The moves that a file lists: the legal ones, and then the foul."""
    return (*record.moves, record.foul_move) if record.foul_move else tuple(record.moves)


def side_to_move(record: Record) -> Side:
    """Whose turn it is after the last written move."""
    first: Side = "b" if record.start_sfen.split()[1] == "b" else "w"
    return OPPONENT[first] if len(written_moves(record)) % 2 else first
