"""Learns, from a study's confirmed codes, where the rules go wrong for that study's writers."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from survey.coding.folding import Span, fold
from survey.coding.rules import Evidence, weigh

_RIDGE_PENALTY = 0.3
_WORD = re.compile(r"[a-z][a-z'-]+|[^\W\da-z_]+")
# Fragments are shown as evidence if they add this share of what the weightiest one adds.
_SHOWN_SHARE = 0.6


class Corrections:
    """Ridge regression of what people chose, less what the rules said, on fragments of the text.

    It has no intercept, so text that resembles no example is left as the rules have it.
    """

    def __init__(self, texts: Sequence[str], chosen: Sequence[frozenset[str]]) -> None:
        said = [{found.category: found.strength for found in weigh(text)} for text in texts]
        self._categories = sorted({key for keys in (*chosen, *said) for key in keys})
        self._vectoriser = TfidfVectorizer(analyzer=_features, binary=True)
        features = self._vectoriser.fit_transform(texts)
        errors = [
            [(key in keys) - strengths.get(key, 0.0) for key in self._categories]
            for keys, strengths in zip(chosen, said, strict=True)
        ]
        self._weights = np.zeros((features.shape[1], len(self._categories)))
        if self._categories:
            model = Ridge(alpha=_RIDGE_PENALTY, fit_intercept=False).fit(features, errors)
            self._weights = np.atleast_2d(model.coef_).T

    def adjust(self, text: str) -> list[Evidence]:
        """What to add to each category's strength, with the fragments that add most."""
        fragments = list(_fragments(text))
        columns = self._vectoriser.vocabulary_
        idf = self._vectoriser.idf_
        features = _features(text)
        known = sorted(feature for feature in features if feature in columns)
        rows = [columns[feature] for feature in known]
        # Unseen fragments count towards the length, or one shared word would pass for a likeness.
        length = np.sqrt((idf[rows] ** 2).sum() + (len(features) - len(known)) * idf.max() ** 2)
        shares = self._weights[rows] * idf[rows, None] / length
        adjustments = []
        for key, share in zip(self._categories, shares.T, strict=True):
            by_feature = dict(zip(known, share.tolist(), strict=True))
            most = max((by_feature.get(fragment, 0.0) for fragment, _ in fragments), default=0.0)
            spans = tuple(
                span
                for fragment, span in fragments
                if by_feature.get(fragment, 0.0) >= most * _SHOWN_SHARE > 0
            )
            adjustments.append(Evidence(key, float(share.sum()), spans))
        return adjustments


def _features(text: str) -> set[str]:
    # What the rules said is a feature too, so that a study can learn to overrule them wholesale.
    verdicts = {f"rule:{found.category}" for found in weigh(text)} or {"rule:none"}
    return verdicts | {fragment for fragment, _ in _fragments(text)}


def _fragments(text: str) -> Iterator[tuple[str, Span]]:
    """Character n-grams, which need no Japanese tokeniser. An English one stands for its word."""
    folded = fold(text)
    for word in _WORD.finditer(folded.text):
        if word[0].isascii():
            padded = f" {word[0]} "
            for start in range(len(padded) - 3):
                yield padded[start : start + 4], folded.original_span(*word.span())
            continue
        for size in (2, 3):
            for start in range(word.start(), word.end() - size + 1):
                yield folded.text[start : start + size], folded.original_span(start, start + size)
