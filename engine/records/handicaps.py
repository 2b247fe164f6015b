"""The starting positions that have names."""

from typing import NamedTuple

from engine.rules.position import Position
from engine.rules.record import START_SFEN


class Handicap(NamedTuple):
    name: str
    jkf_preset: str
    # The squares that White, who then moves first, leaves empty.
    removed: tuple[str, ...]
    sfen: str


def _handicap(name: str, jkf_preset: str, removed: str) -> Handicap:
    position = Position.from_sfen(START_SFEN)
    for square in removed.split():
        del position.board[square]
        position.turn = "w"
    return Handicap(name, jkf_preset, tuple(removed.split()), position.sfen())


HANDICAPS = [
    _handicap("平手", "HIRATE", ""),
    _handicap("香落ち", "KY", "1a"),
    _handicap("右香落ち", "KY_R", "9a"),
    _handicap("角落ち", "KA", "2b"),
    _handicap("飛車落ち", "HI", "8b"),
    _handicap("飛香落ち", "HIKY", "8b 1a"),
    _handicap("二枚落ち", "2", "8b 2b"),
    _handicap("三枚落ち", "3", "8b 2b 1a"),
    _handicap("四枚落ち", "4", "8b 2b 9a 1a"),
    _handicap("五枚落ち", "5", "8b 2b 9a 1a 8a"),
    _handicap("左五枚落ち", "5_L", "8b 2b 9a 1a 2a"),
    _handicap("六枚落ち", "6", "8b 2b 9a 1a 8a 2a"),
    _handicap("左七枚落ち", "7_L", "8b 2b 9a 1a 8a 2a 3a"),
    _handicap("右七枚落ち", "7_R", "8b 2b 9a 1a 8a 2a 7a"),
    _handicap("八枚落ち", "8", "8b 2b 9a 1a 8a 2a 7a 3a"),
    _handicap("十枚落ち", "10", "8b 2b 9a 1a 8a 2a 7a 3a 6a 4a"),
]
HANDICAP_OF_SFEN = {handicap.sfen: handicap for handicap in HANDICAPS}
# Programs lack these or disagree on them, so the writers spell out their boards.
_UNCOMMON_PRESETS = ("3", "5", "5_L", "7_L", "7_R")
COMMON_HANDICAPS = {h.sfen: h for h in HANDICAPS if h.jkf_preset not in _UNCOMMON_PRESETS}
HANDICAP_OF_PRESET = {handicap.jkf_preset: handicap for handicap in HANDICAPS}

_BY_NAME = {handicap.name.removesuffix("ち"): handicap for handicap in HANDICAPS}
_OTHER_NAMES = {
    "飛落": "飛車落",
    "左香落": "香落",
    "飛角落": "二枚落",
    "右五枚落": "五枚落",
    "平手戦": "平手",
}
_NUMERALS = str.maketrans("234568", "二三四五六八")


def handicap_named(name: str) -> Handicap | None:
    """The handicap of a 手合割 header, however it is spelled: 二枚落ち, 二枚落, 2枚落ち."""
    name = name.replace("10", "十").replace("7", "七").translate(_NUMERALS).removesuffix("ち")
    return _BY_NAME.get(_OTHER_NAMES.get(name, name))
