"""Finding where each game starts in KIF and KI2.

Neither has a separator, yet sites and people put many games in one file. A header after the moves
may belong to this game or the next. So its place is noted, and the cut is made there only when
something comes that cannot belong to this game.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from engine.records.formats.kif_lines import LOOKS_LIKE_MOVE, ONCE_IN_A_GAME, Line, classify
from engine.records.transcript import Passage, check_length

_FIRST_HEADERS = re.compile("開始日時|対局日|棋戦|表題|場所|手合割|[先後上下]手|作品|作者")
_HAND_BELOW_DIAGRAM = ("先手の持", "下手の持")


def split(lines: Iterable[str]) -> Iterator[Passage]:
    game = _Game(first_line=1)
    for line in lines:
        kind, text = classify(line)
        if game.cannot_hold(kind, text):
            own, carried = game.parted()
            yield Passage(game.first_line, "\n".join(own))
            game = _Game(game.first_line + len(own))
            for header in carried:
                game.add(header, *classify(header))
        game.add(line, kind, text)
    yield Passage(game.first_line, "\n".join(game.lines))


@dataclass(slots=True)
class _Game:
    first_line: int
    lines: list[str] = field(default_factory=list)
    characters: int = 0
    keys: set[str] = field(default_factory=set)
    # Where the headers of the next game would start.
    cut: int | None = None
    has_diagram: bool = False
    has_move_list: bool = False
    has_moves: bool = False
    in_variation: bool = False

    def cannot_hold(self, kind: Line, text: str) -> bool:
        if kind is Line.HEADER:
            key = ONCE_IN_A_GAME.match(text)
            # Names may stand both above and below a diagram, but each hand comes once.
            is_repeated = key is not None and key[0] in self.keys
            return is_repeated and (self.has_move_list or (self.has_diagram and "の持" in text[:4]))
        if kind is Line.NUMBERED:
            restarts = self.has_moves and text.startswith("1 ") and _holds_move(kind, text)
            return restarts and (self.cut is not None or not self.in_variation)
        opens_body = kind in (Line.TABLE, Line.RANK) or _holds_move(kind, text)
        return self.has_moves and opens_body and self.cut is not None

    def parted(self) -> tuple[list[str], list[str]]:
        cut = len(self.lines) if self.cut is None else self.cut
        return self.lines[:cut], self.lines[cut:]

    def add(self, line: str, kind: Line, text: str) -> None:
        if _holds_move(kind, text):
            self.cut, self.has_move_list, self.has_moves = None, True, True
        elif kind in (Line.TABLE, Line.SUMMARY):
            self.cut, self.has_move_list = None, True
        elif kind is Line.RANK:
            self.cut, self.has_diagram = None, True
        elif kind is Line.VARIATION:
            self.cut, self.in_variation = None, True
        elif text.startswith(_HAND_BELOW_DIAGRAM):
            self.cut = None
        elif self.cut is None and (self.has_diagram or self.has_move_list):
            may_open_game = kind is Line.HEADER and _FIRST_HEADERS.match(text)
            self.cut = len(self.lines) if may_open_game or text.startswith("#KI") else None
        if kind is Line.HEADER and (key := ONCE_IN_A_GAME.match(text)):
            self.keys.add(key[0])
        self.lines.append(line)
        self.characters += len(line)
        check_length(self.first_line, len(self.lines), self.characters)


def _holds_move(kind: Line, text: str) -> bool:
    return kind in (Line.NUMBERED, Line.MARKED) and bool(LOOKS_LIKE_MOVE.search(text))
