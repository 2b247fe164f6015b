"""Finds the terms of `data/en.toml` and `data/ja.toml` in a text, and whether each is denied.

A term is a list of regular expressions, set apart by a comma and a space or by a new line. They
are matched against folded text, so they are in lower case, and katakana equals hiragana.
`<name>` stands for any pattern of that entry of [parts], and [shorthand] is replaced as it says.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from survey.coding.folding import HIRAGANA

LANGUAGES = ("en", "ja")
# Those who play. "A person would never …" denies them from further away than other terms.
_AGENTS = frozenset({"person", "program", "oneself"})
_SENTENCE_END = re.compile(r"[。!?\n]|\.(?= |$)")
# How far to look for a denial, in characters.
_REACH = 80


@dataclass(frozen=True, slots=True)
class Mention:
    """A term in folded text. The span of a denied one takes in the denial."""

    term: str
    start: int
    end: int
    sentence: int
    denied: bool = False


@dataclass(frozen=True, slots=True)
class _Vocabulary:
    script: re.Pattern[str]
    cues: dict[str, re.Pattern[str]]
    context: dict[str, re.Pattern[str]]
    denial: dict[str, re.Pattern[str]]


def find_mentions(text: str) -> list[Mention]:
    """Every term in folded text, whatever its languages."""
    mentions = []
    for vocabulary in map(_load, LANGUAGES):
        if not vocabulary.script.search(text):
            continue
        cues = _matches(vocabulary.cues, text)
        # "Unnatural" is not "natural": a cue inside a longer cue gives way to it.
        outermost = [
            (term, match)
            for term, match in cues
            if not any(_encloses(other, match) for _, other in cues)
        ]
        found = [_mention(vocabulary, term, match) for term, match in outermost]
        # In "a person would be too scared to", nobody was scared.
        denials = [each for each in found if each.denied and each.term in _AGENTS]
        mentions += [
            each
            for each in found
            if not any(denial.start < each.start < denial.end for denial in denials)
        ]
        mentions += [_mention(vocabulary, *hit) for hit in _matches(vocabulary.context, text)]
    return mentions


def _matches(terms: dict[str, re.Pattern[str]], text: str) -> list[tuple[str, re.Match[str]]]:
    return [(term, match) for term, pattern in terms.items() for match in pattern.finditer(text)]


def _encloses(outer: re.Match[str], inner: re.Match[str]) -> bool:
    return (
        outer.start() <= inner.start()
        and inner.end() <= outer.end()
        and outer.span() != inner.span()
    )


def _mention(vocabulary: _Vocabulary, term: str, match: re.Match[str]) -> Mention:
    text, (start, end) = match.string, match.span()
    sentence = len(_SENTENCE_END.findall(text, 0, start))
    before = vocabulary.denial["before"].search(text, max(0, start - _REACH), start)
    after = vocabulary.denial["after"].match(text, end)
    if term in _AGENTS:
        after = after or vocabulary.denial["after_agent"].match(text, end)
    if bool(before) == bool(after):
        return Mention(term, start, end, sentence)
    return Mention(
        term, before.start() if before else start, after.end() if after else end, sentence, True
    )


@cache
def _load(language: str) -> _Vocabulary:
    source = tomllib.loads(
        (files("survey.coding") / "data" / f"{language}.toml").read_text("utf-8")
    )

    def expand(patterns: str) -> str:
        # Longest first, since the first alternative that matches is the one taken.
        listed = sorted(filter(None, re.split(r", |,?\n", patterns)), key=len, reverse=True)
        either = "|".join(listed)
        for usual, other in (pair.split("=") for pair in source["spellings"].split()):
            either = either.replace(usual, f"(?:{usual}|{other})")
        for short, full in source["shorthand"].items():
            either = either.replace(short, full)
        either = re.sub(r"<([a-z_]+)>", lambda name: expand(source["parts"][name[1]]), either)
        return f"(?:{either})"

    def compile_all(table: str, frame: str) -> dict[str, re.Pattern[str]]:
        return {
            name: re.compile(frame.replace("TERM", expand(patterns)).translate(HIRAGANA))
            for name, patterns in source[table].items()
        }

    return _Vocabulary(
        script=re.compile(source["script"]),
        cues=compile_all("cues", source["frame"]),
        context=compile_all("context", source["frame"]),
        denial=compile_all("denial", "TERM"),
    )
