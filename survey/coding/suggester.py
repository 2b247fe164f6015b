"""The first pass: categories for a text, best first, each with the words that led to it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from survey.coding.folding import Span, join_spans
from survey.coding.rules import weigh

# The best category is offered on a hint; any further one needs more.
_FIRST_NEEDS = 0.3
_FURTHER_NEEDS = 0.5
# Matching costs more than linear time, and the point of a longer text has been made by then.
_LONGEST_TEXT = 4000


@dataclass(frozen=True, slots=True)
class Example:
    """A text, and the categories that a person gave it."""

    text: str
    categories: frozenset[str]


@dataclass(frozen=True, slots=True)
class Suggestion:
    category: str
    # For ranking; not a probability.
    strength: float
    spans: tuple[Span, ...]

    def words(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.spans]


class Suggester:
    """Rules over a shogi vocabulary, corrected by any examples that it is given."""

    def __init__(self, examples: Sequence[Example] = ()) -> None:
        self._corrections = None
        if examples:
            # scikit-learn takes a second to import, and most calls have nothing to learn from.
            from survey.coding.learning import Corrections

            self._corrections = Corrections(
                [example.text[:_LONGEST_TEXT] for example in examples],
                [example.categories for example in examples],
            )

    def suggest(self, text: str, categories: Collection[str]) -> list[Suggestion]:
        """Those of `categories` that fit, best first; none when there is nothing to go on."""
        text = text[:_LONGEST_TEXT]
        strengths = {found.category: found.strength for found in weigh(text)}
        spans = {found.category: found.spans for found in weigh(text)}
        for learned in self._corrections.adjust(text) if self._corrections else ():
            strengths[learned.category] = strengths.get(learned.category, 0.0) + learned.strength
            spans.setdefault(learned.category, learned.spans)
        ranked = sorted(
            (key for key in strengths if key in categories and spans[key]),
            key=lambda key: (-strengths[key], key),
        )
        return [
            Suggestion(key, strengths[key], join_spans(list(spans[key])))
            for place, key in enumerate(ranked)
            if strengths[key] >= (_FURTHER_NEEDS if place else _FIRST_NEEDS)
        ]
