"""What people have said of each text, read through the codebook as it stands."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from survey.domain.coding.codebook import Codebook
from survey.domain.coding.texts import Text, text_batches
from survey.models import Coder, Study

State = Literal["suggested", "confirmed", "disputed", "settled"]


@dataclass(frozen=True, slots=True)
class Vote:
    coder: Coder
    chosen: tuple[str, ...]
    offered: tuple[str, ...]
    saw_suggestions: bool


@dataclass(slots=True)
class Judgement:
    text: Text
    votes: list[Vote] = field(default_factory=list)
    settlement: tuple[str, ...] | None = None

    def answers_on(self, key: str) -> list[bool]:
        """Whether each coder who could have chosen this category did."""
        return [key in vote.chosen for vote in self.votes if key in vote.offered]

    @property
    def proposed(self) -> list[str]:
        return list(dict.fromkeys(key for vote in self.votes for key in vote.chosen))

    @property
    def contested(self) -> list[str]:
        return [key for key in self.proposed if not all(self.answers_on(key))]

    @property
    def state(self) -> State:
        if self.settlement is not None:
            return "settled"
        if not self.votes:
            return "suggested"
        return "disputed" if self.contested else "confirmed"

    @property
    def decided(self) -> tuple[str, ...]:
        """The settlement, or else each category that more than half of the coders chose."""
        if self.settlement is not None:
            return self.settlement
        tallies = {key: self.answers_on(key) for key in self.proposed}
        return tuple(key for key, said in tallies.items() if 2 * sum(said) > len(said))


def judgements(
    study: Study, codebook: Codebook, only: Coder | None = None, coded_only: bool = False
) -> Iterator[Judgement]:
    """One for each text, read in batches. With `only`, no other person's codes are even read."""
    codings = (only.codings if only else study.codings).order_by("coder__number")
    # A study has few distinct sets of keys, and many codings.
    resolve = cache(codebook.resolve)
    for texts in text_batches(study, coded_only):
        kind = texts[0].kind
        column = "rating_id" if kind == "reason" else "answer_id"
        batch = {text.id: Judgement(text) for text in texts}
        within = {f"{column}__gte": texts[0].id, f"{column}__lte": texts[-1].id}
        rows = codings.filter(**within).values_list(
            column, "coder_id", "categories", "offered", "saw_suggestions"
        )
        found = [row for row in rows if row[0] in batch]
        coders = Coder.objects.in_bulk({row[1] for row in found} - {None})
        for text_id, coder_id, keys, offered, saw_suggestions in found:
            chosen = resolve(tuple(keys), kind)
            if coder_id is None:
                batch[text_id].settlement = chosen
            else:
                choice = resolve((*offered, *keys), kind)
                batch[text_id].votes.append(Vote(coders[coder_id], chosen, choice, saw_suggestions))
        yield from batch.values()
