"""Telling a file's format from its first lines."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from engine.files.errors import quoted
from engine.records.errors import NotARecordError
from engine.records.formats import csa, json_games, kif, kif_split, usi
from engine.records.transcript import Passage, Transcript, check_length

# How much text may stand above a pasted game, not counting comments.
_LINES_OF_PROSE = 2000
_WEB_PAGE = re.compile(r"<(?:!doctype|html|head|body|pre|textarea|div|p|\?xml)\b", re.IGNORECASE)
_SCRIPT = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)", re.IGNORECASE | re.DOTALL)
_LINE_BREAK = re.compile(r"<(?:br|/p|/div|/li|/tr|/?pre|/?textarea)\b[^<>]*>\n?", re.IGNORECASE)


class Format(NamedTuple):
    split: Callable[[Iterable[str]], Iterator[Passage]]
    parse: Callable[[Passage], Transcript]


_CSA = Format(csa.split, csa.parse)
_JSON = Format(json_games.split, json_games.parse)
_KIF = Format(kif_split.split, kif.parse)
_USI = Format(usi.split, usi.parse)


def detect(lines: Iterator[str], may_be_web_page: bool = True) -> tuple[Format, Iterator[str]]:
    """The format, and all the lines again."""
    seen: list[str] = []
    prose: list[str] = []
    characters = 0
    for line in lines:
        seen.append(line)
        characters += len(line)
        check_length(1, len(seen), characters)
        text = line.strip()
        if not text or text[0] in "'#*&":
            continue
        if not prose and json_games.SIGNATURE.match(text):
            return _JSON, chain(seen, lines)
        if not prose and may_be_web_page and _WEB_PAGE.match(text):
            return _detect_in_web_page(chain(seen, lines))
        if csa.SIGNATURE.match(text):
            return _CSA, chain(seen, lines)
        if usi.SIGNATURE.match(text):
            return _USI, chain(seen, lines)
        # CSA's headers may be in Japanese, and may come first.
        if text[0] != "$" and kif.recognises(text):
            return _KIF, chain(seen, lines)
        prose.append(text)
        if len(prose) > _LINES_OF_PROSE:
            break
    if not prose:
        raise NotARecordError("the file has only comments" if characters else "the file is empty")
    raise NotARecordError(
        f"this is not KIF, KI2, CSA, JKF, USI or lishogi's JSON; it starts {quoted(prose[0])}"
    )


def _detect_in_web_page(lines: Iterator[str]) -> tuple[Format, Iterator[str]]:
    page: list[str] = []
    characters = 0
    for line in lines:
        page.append(line)
        characters += len(line)
        check_length(1, len(page), characters)
    markup = _LINE_BREAK.sub("\n", _SCRIPT.sub("<", "\n".join(page)))
    # No character has a number this long, and Python refuses to convert some that are longer.
    text = html.unescape(re.sub(r"<[^<>]*>|&#[0-9]{9,}", "", markup))
    try:
        return detect(iter(text.split("\n")), may_be_web_page=False)
    except NotARecordError:
        raise NotARecordError(f"this is an HTML page with no game on it: {quoted(text)}") from None
