"""What people have said of each text, read through the codebook as it stands."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from survey.domain.coding.codebook import Codebook
from survey.domain.coding.texts import Text, study_texts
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


def judgements(study: Study, codebook: Codebook, only: Coder | None = None) -> list[Judgement]:
    """One for every text. With `only`, no other person's codes are even read."""
    coders = {coder.pk: coder for coder in ([only] if only else study.coders.all())}
    codings = only.codings.all() if only else study.codings.all()
    by_text = defaultdict(list)
    for coding in codings.order_by("coder__number"):
        by_text[coding.rating_id, coding.answer_id].append(coding)

    found = []
    for text in study_texts(study):
        judgement = Judgement(text)
        for coding in by_text[text.rating_id, text.answer_id]:
            chosen = codebook.resolve(coding.categories, text.kind)
            if coding.coder_id is None:
                judgement.settlement = chosen
                continue
            offered = codebook.resolve([*coding.offered, *coding.categories], text.kind)
            judgement.votes.append(
                Vote(coders[coding.coder_id], chosen, offered, coding.saw_suggestions)
            )
        found.append(judgement)
    return found
