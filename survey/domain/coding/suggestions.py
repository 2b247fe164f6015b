"""The suggester, taught by a study's codes and speaking in its codebook's terms."""

from dataclasses import replace
from functools import lru_cache

from survey.coding.codebook import DEFAULT_CODEBOOK
from survey.coding.suggester import Example, Suggester, Suggestion
from survey.domain.coding.codebook import Codebook
from survey.domain.coding.judgements import Judgement
from survey.domain.coding.texts import Kind, Text

# Enough to learn a study's wording from, and few enough to learn afresh within a request.
_MOST_EXAMPLES = 2000


class StudySuggester:
    """Learns from the undisputed judgements that it is given, and from owners' own examples."""

    def __init__(self, codebook: Codebook, judgements: list[Judgement]) -> None:
        self._codebook = codebook
        self._judgements = judgements
        self._by_kind: dict[Kind, tuple[Suggester, list[str]]] = {}

    def suggest(self, text: Text) -> list[Suggestion]:
        if text.kind not in self._by_kind:
            self._by_kind[text.kind] = self._prepare(text.kind)
        suggester, keys = self._by_kind[text.kind]
        best: dict[str, Suggestion] = {}
        for suggestion in suggester.suggest(text.body, keys):
            key = self._codebook.successor(suggestion.category)
            best.setdefault(key, replace(suggestion, category=key))
        return list(best.values())

    def _prepare(self, kind: Kind) -> tuple[Suggester, list[str]]:
        # The rules still speak of a merged category, so it stays in play under its old key.
        keys = [key for key in self._codebook.categories if self._codebook.resolve([key], kind)]
        examples = [
            Example(judgement.text.body, frozenset(judgement.decided))
            for judgement in self._judgements
            if judgement.text.kind == kind and judgement.state in ("confirmed", "settled")
        ][-_MOST_EXAMPLES:]
        return _trained((*examples, *self._codebook_examples(kind))), keys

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
