"""Character n-grams, which need no Japanese tokeniser, and linear models over them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer

from survey.coding.folding import Span, fold

_WORD = re.compile(r"[a-z][a-z'-]+|[^\W\da-z_]+")
_KANJI = re.compile(r"[一-龠]")
# A fragment is shown as evidence if it adds this share of what the weightiest one adds.
_SHOWN_SHARE = 0.7

# A feature, and where it stands in the text, if anywhere.
Fragment = tuple[str, Span | None]


def fragments(text: str) -> Iterator[Fragment]:
    """An English n-gram takes the span of its whole word."""
    folded = fold(text)
    for word in _WORD.finditer(folded.text):
        if word[0].isascii():
            padded = f" {word[0]} "
            for start in range(len(padded) - 3):
                yield padded[start : start + 4], folded.original_span(*word.span())
            continue
        for start in range(*word.span()):
            shortest = 1 if _KANJI.match(folded.text, start) else 2
            for end in range(start + shortest, min(start + 3, word.end()) + 1):
                yield folded.text[start:end], folded.original_span(start, end)


@dataclass(frozen=True, slots=True)
class Score:
    value: float
    # The fragments that add most to it.
    spans: tuple[Span, ...]


class FragmentSpace:
    """The TF-IDF vectors of some texts, and the scores of others under weights fitted to them."""

    def __init__(self, texts: Sequence[Sequence[Fragment]]) -> None:
        vectoriser = TfidfVectorizer(analyzer=lambda text: [name for name, _ in text], binary=True)
        self.vectors: csr_matrix = vectoriser.fit_transform(texts)
        self._columns: dict[str, int] = vectoriser.vocabulary_
        self._idf: np.ndarray = vectoriser.idf_
        self._unseen_idf = self._idf.max()

    def scores(self, text: Sequence[Fragment], weights: np.ndarray) -> list[Score]:
        """One for each row of `weights`."""
        names = {name for name, _ in text}
        known = sorted(names & self._columns.keys())
        if not known:
            return [Score(0.0, ())] * len(weights)
        columns = [self._columns[name] for name in known]
        idf = self._idf[columns]
        # Unseen fragments count towards the length, or one shared word would pass for a likeness.
        length = np.sqrt(idf @ idf + (len(names) - len(known)) * self._unseen_idf**2)
        return [
            _score(text, dict(zip(known, shares, strict=True)))
            for shares in (weights[:, columns] * idf / length).tolist()
        ]


def _score(text: Sequence[Fragment], shares: dict[str, float]) -> Score:
    by_span: dict[Span, float] = {}
    for name, span in text:
        if span:
            by_span[span] = by_span.get(span, 0.0) + shares.get(name, 0.0)
    least = max(by_span.values(), default=0.0) * _SHOWN_SHARE
    shown = tuple(span for span, share in by_span.items() if share >= least > 0)
    return Score(sum(shares.values()), shown)
