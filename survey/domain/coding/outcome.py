"""The codes that charts and exports use, each saying who stands behind it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from django.utils.translation import gettext as _

from survey.domain.coding.codebook import Codebook
from survey.domain.coding.readings import catch_up
from survey.domain.coding.suggestions import StudySuggester
from survey.domain.coding.tallies import tallies
from survey.domain.coding.texts import Among, text_keys
from survey.models import Study

Status = Literal["suggested", "confirmed", "settled"]


@dataclass(frozen=True, slots=True)
class FinalCode:
    rating_id: int | None
    answer_id: int | None
    category: str
    status: Status
    # The coders disagree on the text, and this category is their majority's.
    disputed: bool


@dataclass(frozen=True, slots=True)
class CoderCode:
    rating_id: int | None
    answer_id: int | None
    coder: str
    categories: tuple[str, ...]
    saw_suggestions: bool


@dataclass(frozen=True, slots=True)
class CodingSummary:
    """Counts of texts by state, and of the coders who have coded any."""

    texts: int
    suggested: int
    confirmed: int
    disputed: int
    settled: int
    coders: int
    # What coders saw as they worked, whatever the study's setting is now.
    suggestions: Literal["shown", "hidden", "mixed"]

    @property
    def statement(self) -> str:
        """How the codes came about, for a report."""
        seen = {
            "shown": _("Coders saw the program's suggestions, which inflates their agreement."),
            "hidden": _("The program's suggestions were hidden from the coders."),
            "mixed": _(
                "Coders saw the program's suggestions for some texts, which inflates their "
                "agreement."
            ),
        }
        counts = _(
            "Of %(texts)s texts, %(confirmed)s were confirmed by coders, %(settled)s were settled "
            "by an owner, %(disputed)s are in dispute, and %(suggested)s have suggestions only."
        ) % {
            name: getattr(self, name)
            for name in ("texts", "confirmed", "settled", "disputed", "suggested")
        }
        origin = _("The suggester was built on model-labelled examples.")
        return " ".join([counts, *([seen[self.suggestions]] if self.coders else []), origin])


def final_codes(study: Study) -> Iterator[FinalCode]:
    """A row for each category of each text: the owner's, else the coders', else the program's.

    Reasons come first, by their rating's id, and then answers by theirs.
    """
    catch_up(study)
    codebook = Codebook(study)
    for tally in tallies(study, codebook):
        text, state = tally.text, tally.state
        status: Status = "confirmed" if state == "disputed" else state
        for key in codebook.suggested(text) if state == "suggested" else tally.decided:
            yield FinalCode(text.rating_id, text.answer_id, key, status, state == "disputed")


def unasked(study: Study, among: Among = None) -> dict[str, int]:
    """For each category, the reasons for which neither a person nor the program considered it."""
    codebook = Codebook(study)
    coded = list(tallies(study, codebook, coded_only=True))
    known = StudySuggester(codebook, coded).knows("reason")
    texts = text_keys(study, among)
    reasons = [t for t in coded if t.text.kind == "reason" and ("reason", t.text.id) in texts]
    ways = Counter(tally.considered for tally in reasons)
    ways[()] += sum(kind == "reason" for kind, _id in texts) - len(reasons)
    return {
        category.key: sum(n for way, n in ways.items() if category.key not in (way or known))
        for category in codebook.active("reason")
    }


def coder_codes(study: Study) -> Iterator[CoderCode]:
    for tally in tallies(study, Codebook(study), coded_only=True):
        text = tally.text
        for vote in tally.votes:
            yield CoderCode(
                text.rating_id, text.answer_id, vote.coder.label, vote.chosen, vote.saw_suggestions
            )


def coding_summary(study: Study, among: Among = None) -> CodingSummary:
    coded = list(tallies(study, Codebook(study), coded_only=True, among=among))
    states = Counter(tally.state for tally in coded)
    texts = len(text_keys(study, among))
    ways_of_working = {(v.coder.pk, v.saw_suggestions) for tally in coded for v in tally.votes}
    saw = {saw for _coder, saw in ways_of_working} or {study.show_suggestions}
    return CodingSummary(
        texts=texts,
        suggested=texts - len(coded) + states["suggested"],
        confirmed=states["confirmed"],
        disputed=states["disputed"],
        settled=states["settled"],
        coders=len({coder for coder, _saw in ways_of_working}),
        suggestions="mixed" if len(saw) > 1 else "shown" if True in saw else "hidden",
    )
