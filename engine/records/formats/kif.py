"""Reading KIF and KI2, the formats of Kakinoki's Kifu for Windows.

They differ only in their move lines, and pasted text mixes the two, so one reader takes both.
"""

import re
from collections.abc import Iterable, Iterator

from engine.records.draft import Draft, Passage, WrittenMove, check_length
from engine.records.endings import (
    INTERRUPTED,
    KIF_VERDICTS,
    OUT_OF_TIME,
    WON_BY_FOUL,
    Verdict,
)
from engine.records.errors import BadPositionError, NotARecordError, RecordError, quoted
from engine.records.formats.diagram import HAND_KEY, Diagram
from engine.records.formats.kif_lines import (
    HEADER,
    LOOKS_LIKE_MOVE,
    NUMBERED,
    Line,
    classify,
    leading_move,
    may_follow_move,
    plain,
    seconds_spent,
)
from engine.records.handicaps import handicap_named
from engine.records.headers import KEY_OF_KIF, SIDE_NAMES_AND_MARKS
from engine.records.pieces import OPPONENT
from engine.records.record import START_SFEN, Side

_FIRST_HEADERS = re.compile("開始日時|対局日|棋戦|表題|場所|手合割|[先後上下]手|作品|作者")
_ONCE_IN_A_GAME = re.compile("(?:手合割|[先後上下]手の持ち?駒|[先後上下]手)(?= *:)")
_HANDICAP_KEYS = ("手合割", "手合")
_VARIANTS = re.compile("[5五][五々]将棋|中将棋|安南|京都将棋|王手将棋|どうぶつ|(?i:.+shogi)")
_CHU_SHOGI_MOVE = re.compile("（←[0-9]{1,2}[一二三四五六七八九十]{1,2}）")
_ENDING = re.compile("|".join(sorted(KIF_VERDICTS, key=len, reverse=True)))
_SUMMARY = re.compile(r"まで、? *([0-9]{1,5}) *手?(.*)")
_NAMED_RESULT = re.compile(r"([先後上下]手|[▲△]).*?(勝|負)")
# 81Dojo states these endings only in a last comment.
_CLOSING_COMMENTS = {
    "*時間切れにて終局": OUT_OF_TIME,
    "*反則手にて終局": WON_BY_FOUL,
    "*接続切れにて終局": INTERRUPTED._replace(winner="opponent"),
}


def recognises(line: str) -> bool:
    kind, text = classify(line)
    if kind is Line.HEADER:
        return bool(_ONCE_IN_A_GAME.match(text))
    if kind in (Line.NUMBERED, Line.MARKED, Line.OTHER):
        return bool(LOOKS_LIKE_MOVE.search(text))
    return kind in (Line.TABLE, Line.RANK)


def is_free_header(line: str) -> bool:
    """Whether a line would be read as a header that has no bearing on the game."""
    kind, text = classify(line)
    key = text.partition(":")[0]
    has_meaning = (
        key in _HANDICAP_KEYS or _ONCE_IN_A_GAME.match(text) or LOOKS_LIKE_MOVE.search(key)
    )
    return kind is Line.HEADER and not has_meaning


def split(lines: Iterable[str]) -> Iterator[Passage]:
    """Neither format has a separator, yet sites and people put many games in one file.

    A header after the moves may belong to this game or the next. So its place is noted, and
    the cut is made there only when something comes that cannot belong to this game.
    """
    game: list[str] = []
    seen: set[str] = set()
    first_line, characters = 1, 0
    cut: int | None = None
    has_body = has_moves = in_variation = False
    for line in lines:
        kind, text = classify(line)
        once = _ONCE_IN_A_GAME.match(text) if kind is Line.HEADER else None
        if once:
            starts_game = once[0] in seen and has_body
        elif kind is Line.NUMBERED:
            restarts = text.startswith("1 ") and LOOKS_LIKE_MOVE.search(text)
            starts_game = bool(has_moves and restarts and (cut is not None or not in_variation))
        else:
            opens_body = kind in (Line.TABLE, Line.RANK, Line.MARKED)
            starts_game = has_moves and opens_body and cut is not None
        if starts_game:
            cut = len(game) if cut is None else cut
            yield Passage(first_line, "\n".join(game[:cut]))
            game, first_line, characters = game[cut:], first_line + cut, 0
            seen = {found[0] for kept in game if (found := _ONCE_IN_A_GAME.match(plain(kept)))}
            cut, has_body, has_moves, in_variation = None, False, False, False
        if once:
            seen.add(once[0])
        if kind in (Line.NUMBERED, Line.MARKED) and LOOKS_LIKE_MOVE.search(text):
            cut, has_body, has_moves = None, True, True
        elif kind in (Line.TABLE, Line.RANK, Line.SUMMARY) or text.startswith("先手の持"):
            cut, has_body = None, has_body or kind is not Line.HEADER
        elif kind is Line.VARIATION:
            cut, in_variation = None, True
        elif has_body and cut is None and _may_open_game(kind, text):
            cut = len(game)
        game.append(line)
        characters += len(line)
        check_length(first_line, len(game), characters)
    yield Passage(first_line, "\n".join(game))


def _may_open_game(kind: Line, text: str) -> bool:
    return text.startswith("#KI") or (kind is Line.HEADER and bool(_FIRST_HEADERS.match(text)))


def parse(passage: Passage) -> Draft:
    if _CHU_SHOGI_MOVE.search(passage.text):
        raise NotARecordError("this is chu shogi, on a 12×12 board: only standard shogi is read")
    reader = _Reader()
    for number, line in enumerate(passage.text.split("\n"), passage.first_line):
        kind, text = classify(line)
        if kind is Line.VARIATION:
            break
        reader.line = number
        try:
            reader.read(kind, text, line)
        except RecordError as error:
            error.line = number
            raise
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self.draft = Draft()
        self.line = 0
        self.diagram = Diagram()
        self.handicap = ""
        self.setup_line: int | None = None
        self.turn: Side | None = None
        # The moves made before the diagram, which the numbers may go on from.
        self.moves_before = 0
        self.has_table = False
        self.closing_comment: Verdict | None = None

    def read(self, kind: Line, text: str, original: str) -> None:
        match kind:
            case Line.NUMBERED:
                self._read_numbered(text)
            case Line.MARKED:
                self._read_marked(text)
            case Line.COMMENT:
                self.closing_comment = _CLOSING_COMMENTS.get(text, self.closing_comment)
            case Line.SUMMARY:
                self._read_summary(text)
            case Line.HEADER:
                self._read_header(original)
            case Line.TABLE:
                self.has_table = True
            case Line.RANK:
                if self.draft.moves:
                    raise RecordError("a diagram comes after the first move")
                self.setup_line = self.setup_line or self.line
                self.diagram.add_rank(text)
            case Line.TURN:
                self.turn = "b" if "先手" in text or "下手" in text else "w"
            case Line.COUNTER:
                self._read_counter(text)
            case _:
                self._read_other(text)

    def _read_numbered(self, text: str) -> None:
        numbered = NUMBERED.match(text)
        assert numbered
        number, body = int(numbered[1]), numbered[2]
        draft = self.draft
        if found := leading_move(body):
            move, rest = found
            if not may_follow_move(rest):
                raise RecordError(f"cannot read the move {quoted(text)}")
            if not draft.moves and self.diagram.ranks:
                self.moves_before = number - 1
            if not draft.verdict:
                self._check_number(number)
            self._add(move, seconds_spent(rest))
        elif draft.verdict:
            self._pass_over(text)
        elif ending := _ENDING.match(body.lstrip("▲△ ")):
            if draft.moves or not self.diagram.ranks:
                self._check_number(number)
            draft.verdict = KIF_VERDICTS[ending[0]]
        elif draft.moves or self.has_table or (text.startswith("1 ") and "(" in text):
            raise RecordError(f"cannot read the move {quoted(text)}")
        else:
            self._pass_over(text)

    def _check_number(self, number: int) -> None:
        expected = self.moves_before + len(self.draft.moves) + 1
        if number != expected:
            raise RecordError(f"move {number} comes where move {expected} should")

    def _read_marked(self, text: str) -> None:
        # Outside the moves, ▲ and △ also stand before the players' names.
        if (self.draft.verdict or not self.draft.moves) and not LOOKS_LIKE_MOVE.search(text):
            return
        while found := leading_move(text):
            self._add(found[0], None)
            text = found[1].lstrip(",、 ")
        if text.startswith("まで"):
            self._read_summary(text)
        elif _ENDING.fullmatch(word := text.lstrip("▲△ ")):
            self.draft.verdict = self.draft.verdict or KIF_VERDICTS[word]
        elif text and text[0] not in "*#":
            raise RecordError(f"cannot read the move {quoted(text)}")

    def _add(self, move: WrittenMove, seconds: float | None) -> None:
        if self.draft.verdict:
            raise RecordError(f"the move {quoted(move.text)} comes after the end of the game")
        self.closing_comment = None
        self.draft.add(move, self.line, seconds)

    def _read_summary(self, text: str) -> None:
        summary = _SUMMARY.match(text)
        if not summary:
            return
        draft, count, result = self.draft, int(summary[1]), summary[2]
        # Some programs count the ending as a move, and some leave out a foul.
        listed = len(draft.moves)
        if not draft.verdict and not self.diagram.ranks and abs(count - listed) > 1:
            raise RecordError(f"the summary counts {count} moves, and the record has {listed}")
        if named := _NAMED_RESULT.search(result):
            # In 先手の時間切れにより後手の勝ち, the side named last is the one meant.
            side = SIDE_NAMES_AND_MARKS[re.findall("[先後上下]手|[▲△]", named[0])[-1]]
            winner = side if named[2] == "勝" else OPPONENT[side]
            if not draft.verdict or draft.verdict.ending != "interrupt":
                draft.winner = draft.winner or winner
        if ending := _ENDING.search(result):
            draft.verdict = draft.verdict or KIF_VERDICTS[ending[0]]
        elif "勝" in result or "負" in result:
            draft.verdict = draft.verdict or self.closing_comment or KIF_VERDICTS["投了"]

    def _read_header(self, original: str) -> None:
        header = HEADER.match(original.strip())
        key, value = (plain(header[1]), header[2].strip()) if header else ("", "")
        if not key or LOOKS_LIKE_MOVE.search(key):
            self._pass_over(plain(original))
        elif hand := HAND_KEY.fullmatch(key):
            self.setup_line = self.setup_line or self.line
            self.diagram.add_hand(hand[1], plain(value))
        elif key in _HANDICAP_KEYS:
            self.handicap = plain(value)
            self.setup_line = self.setup_line or self.line
            if _VARIANTS.match(self.handicap):
                raise NotARecordError(f"this is {quoted(value)}: only standard shogi is read")
        else:
            self.draft.headers[KEY_OF_KIF.get(key, key)] = value

    def _read_counter(self, text: str) -> None:
        """The line under a diagram that gives the move that led to it."""
        found = leading_move(re.sub("^手数 *= *[0-9]+ *", "", text))
        if found and not self.draft.moves:
            self.draft.previous_target = found[0].target
            self.turn = self.turn or (found[0].side and OPPONENT[found[0].side])

    def _read_other(self, text: str) -> None:
        if text in KIF_VERDICTS:
            self.draft.verdict = self.draft.verdict or KIF_VERDICTS[text]
        elif leading_move(text) and not self.draft.verdict:
            self._read_marked(text)
        else:
            self._pass_over(text)

    def _pass_over(self, text: str) -> None:
        """Prose around a pasted game is harmless, unless it may be a part of the game."""
        damaged = self.draft.moves and re.search(r"\ufffd|\([1-9]{2}\)", text)
        if not self.draft.verdict and (damaged or LOOKS_LIKE_MOVE.search(text)):
            raise RecordError(f"cannot read the move {quoted(text)}")

    def finish(self) -> Draft:
        draft = self.draft
        draft.verdict = draft.verdict or self.closing_comment
        if not (draft.moves or draft.verdict or self.diagram.ranks or self.has_table):
            raise RecordError("the record has neither a position nor a move", self.line)
        try:
            draft.start_sfen = self._start_sfen()
        except RecordError as error:
            error.line = self.setup_line
            raise
        return draft

    def _start_sfen(self) -> str:
        if self.diagram.ranks or self.diagram.has_hands:
            marked_first = self.draft.moves[0].side if self.draft.moves else None
            return self.diagram.sfen(self.turn or marked_first or "b")
        if not self.handicap:
            return START_SFEN
        if handicap := handicap_named(self.handicap):
            return handicap.sfen
        raise BadPositionError(f"the handicap {quoted(self.handicap)} needs a diagram")
