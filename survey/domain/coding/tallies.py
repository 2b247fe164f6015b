"""What people have said of each text, read through the codebook as it stands."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Literal

from survey.domain.coding.codebook import Codebook
from survey.domain.coding.texts import CODING_COLUMN, Among, Text, texts_of
from survey.models import Coder, Study

State = Literal["suggested", "confirmed", "disputed", "settled"]


@dataclass(frozen=True, slots=True)
class Vote:
    coder: Coder
    chosen: tuple[str, ...]
    offered: tuple[str, ...]
    saw_suggestions: bool


@dataclass(slots=True)
class Tally:
    text: Text
    votes: list[Vote] = field(default_factory=list)
    settlement: tuple[str, ...] | None = None
    settled_at: datetime | None = None
    # The categories that anyone could have chosen for it.
    considered: tuple[str, ...] = ()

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
        answers = {key: self.answers_on(key) for key in self.proposed}
        return tuple(key for key, said in answers.items() if 2 * sum(said) > len(said))


def tallies(
    study: Study,
    codebook: Codebook,
    only: Coder | None = None,
    coded_only: bool = False,
    among: Among = None,
) -> Iterator[Tally]:
    """One for each reason, then each answer. With `only`, no other person's codes are even read."""
    codings = only.codings if only else study.codings.exclude(coder__set_aside=True)
    # A study has few coders and few distinct sets of keys, and many codings.
    coder, resolve = cache(lambda id: Coder.objects.get(pk=id)), cache(codebook.resolve)
    for kind, column in CODING_COLUMN.items():
        # Texts and codings both stream in order of the text's id, so they are joined as they pass.
        rows = (
            codings.exclude(**{column: None})
            .order_by(column, "coder__number")
            .values_list(column, "coder_id", "categories", "offered", "saw_suggestions", "coded_at")
            .iterator()
        )
        row = next(rows, None)
        for text in texts_of(study, kind, coded_only):
            tally = Tally(text)
            while row and row[0] <= text.id:
                text_id, coder_id, keys, offered, saw_suggestions, coded_at = row
                row = next(rows, None)
                if text_id != text.id:
                    continue
                chosen = resolve(tuple(keys), kind)
                choice = resolve((*offered, *keys), kind)
                if coder_id is None:
                    tally.settlement, tally.settled_at = chosen, coded_at
                else:
                    tally.votes.append(Vote(coder(coder_id), chosen, choice, saw_suggestions))
                tally.considered += choice
            if among is None or (kind, text.id) in among:
                yield tally
