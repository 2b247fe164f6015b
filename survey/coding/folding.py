"""One spelling for text that people type in many ways, with the way back to what they typed."""

import re
import unicodedata
from dataclasses import dataclass

Span = tuple[int, int]

HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_PUNCTUATION = str.maketrans("’‘`〜–—−‐", "'''~----")
# A character with its combining or half-width voicing marks, or a run of blanks.
_CLUSTER = re.compile(r"[^\S\n]+|.[\u0300-\u036f\u3099\u309a\uff9e\uff9f]*", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Folded:
    """Text in lower case, ordinary width and hiragana."""

    text: str
    # For each character of `text`, where it came from.
    origins: tuple[Span, ...]

    def original_span(self, start: int, end: int) -> Span:
        return self.origins[start][0], self.origins[end - 1][1]


def fold(text: str) -> Folded:
    pieces = []
    origins: list[Span] = []
    for cluster in _CLUSTER.finditer(text):
        piece = _fold_cluster(cluster[0])
        pieces.append(piece)
        origins += [cluster.span()] * len(piece)
    return Folded("".join(pieces), tuple(origins))


def _fold_cluster(cluster: str) -> str:
    if cluster.isspace() and cluster != "\n":
        return " "
    if unicodedata.category(cluster[0]) == "Cf":
        return ""
    plain = unicodedata.normalize("NFKC", cluster).lower()
    return plain.translate(HIRAGANA).translate(_PUNCTUATION)


def join_spans(spans: list[Span]) -> tuple[Span, ...]:
    """The same characters, as sorted spans that neither touch nor overlap."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return tuple(joined)
