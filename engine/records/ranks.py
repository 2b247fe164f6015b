"""Kyu and dan. Each site awards its own, so ranks compare only within one."""

import re
import unicodedata

from engine.rules.pieces import KANJI_DIGITS

_WOMENS = "女流"
_RANK = re.compile(
    r"(?:(初|十?[一二三四五六七八九]|[二三]?十|[0-9]{1,2}) ?([段級])"
    r"|([0-9]{1,2})[ -]?(dan|kyu|d|k))",
    re.IGNORECASE,
)


def grade(rank: str | None) -> int | None:
    """A rank as a step: 初段 is 1, 1級 is 0 and 3級 is -2. Women's ranks are another scale."""
    match = _RANK.fullmatch(unicodedata.normalize("NFKC", rank or "").strip())
    if not match:
        return None
    number = kanji_number((match[1] or match[3]).replace("初", "一"))
    if (match[2] or match[4])[0] in "級kK":
        return 1 - number if number else None
    return number if 1 <= number <= 10 else None


def rank_name(step: int) -> str:
    return f"{'初二三四五六七八九十'[step - 1]}段" if step > 0 else f"{1 - step}級"


def rank_of(text: str) -> str | None:
    """A rank in its usual spelling, 二段 or 3級, whatever the site's."""
    step = grade(text.removeprefix(_WOMENS))
    return None if step is None else _WOMENS * text.startswith(_WOMENS) + rank_name(step)


def kanji_number(text: str) -> int:
    """A number below 100, in digits or as 三, 十 or 十八."""
    if text.isascii():
        return int(text)
    tens, ten, units = text.rpartition("十")
    value = {digit: number for number, digit in enumerate(KANJI_DIGITS, 1)}
    return (value.get(tens, 1) * 10 if ten else 0) + value.get(units, 0)
