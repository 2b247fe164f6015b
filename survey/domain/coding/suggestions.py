"""The suggester, taught by a study's codes and speaking in its codebook's terms."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from weakref import WeakKeyDictionary

from survey.coding.codebook import DEFAULT_CODEBOOK
from survey.coding.suggester import Example, Suggester, Suggestion
from survey.domain.coding.codebook import Codebook
from survey.domain.coding.tallies import Tally
from survey.domain.coding.texts import Kind, Text

# Enough to learn a study's wording from, and few enough to learn afresh within a request.
_MOST_EXAMPLES = 2000
_MOST_REMEMBERED = 100_000


class StudySuggester:
    """Learns from the undisputed tallies that it is given, and from owners' own examples."""

    def __init__(self, codebook: Codebook, tallies: Iterable[Tally]) -> None:
        self._codebook = codebook
        self._examples: dict[Kind, deque[Example]] = defaultdict(
            lambda: deque(maxlen=_MOST_EXAMPLES)
        )
        for tally in tallies:
            if tally.state in ("confirmed", "settled"):
                example = Example(tally.text.body, frozenset(tally.decided))
                self._examples[tally.text.kind].append(example)
        self._prepared = cache(self._prepare)

    def suggest(self, text: Text) -> list[Suggestion]:
        suggester, keys = self._prepared(text.kind)
        best: dict[str, Suggestion] = {}
        for suggestion in suggester.suggest(text.body, keys):
            key = self._codebook.successor(suggestion.category)
            best.setdefault(key, replace(suggestion, category=key))
        return list(best.values())

    def categories(self, text: Text, remember: bool = True) -> tuple[str, ...]:
        """The keys alone, which are small enough to remember for a whole study."""
        keys = _suggested_keys(*self._prepared(text.kind), text.body, remember)
        return tuple(dict.fromkeys(map(self._codebook.successor, keys)))

    def _prepare(self, kind: Kind) -> tuple[Suggester, tuple[str, ...]]:
        # The first pass still speaks of a merged category, so it stays in play under its old key.
        keys = tuple(
            key for key in self._codebook.categories if self._codebook.resolve([key], kind)
        )
        return _trained((*self._examples[kind], *self._codebook_examples(kind))), keys

    def _codebook_examples(self, kind: Kind) -> list[Example]:
        examples = []
        for category in self._codebook.active(kind):
            # The rules know the bundled examples already.
            bundled = _lines(DEFAULT_CODEBOOK.get(category.key, {}).get("examples", {}))
            own = sorted(_lines(category.examples) - bundled)
            examples += [Example(line, frozenset([category.key])) for line in own]
        return examples


def _lines(wording: dict[str, str]) -> set[str]:
    return {line.strip() for text in wording.values() for line in text.splitlines()} - {""}


@lru_cache(maxsize=4)
def _trained(examples: tuple[Example, ...]) -> Suggester:
    return Suggester(examples)


# Held weakly, so that a suggester which newer codes have replaced takes its answers with it.
_remembered: WeakKeyDictionary[Suggester, dict[int, tuple[str, ...]]] = WeakKeyDictionary()


def _suggested_keys(
    suggester: Suggester, keys: tuple[str, ...], body: str, remember: bool
) -> tuple[str, ...]:
    known, question = _remembered.setdefault(suggester, {}), hash((keys, body))
    if question in known:
        return known[question]
    answer = tuple(suggestion.category for suggestion in suggester.suggest(body, keys))
    if remember and len(known) < _MOST_REMEMBERED:
        known[question] = answer
    return answer
