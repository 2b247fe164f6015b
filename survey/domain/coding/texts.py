"""What there is to code: participants' reasons, and their answers in words."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet

from survey.models import Answer, Coding, Question, Rating, Study

Kind = Literal["reason", "answer"]

# Nothing to code in it, and it would tell a coder the writer's group.
_STRENGTH_QUESTION = "strength"
_BATCH = 1000


@dataclass(frozen=True, slots=True)
class Text:
    kind: Kind
    # Of the rating or the answer.
    id: int
    body: str

    @property
    def rating_id(self) -> int | None:
        return self.id if self.kind == "reason" else None

    @property
    def answer_id(self) -> int | None:
        return self.id if self.kind == "answer" else None

    @property
    def handle(self) -> str:
        """Its name in addresses. Ids run in order of arrival, so they would point to the writer."""
        secret = f"{settings.SECRET_KEY}:coding:{self.kind}:{self.id}"
        return hashlib.sha256(secret.encode()).hexdigest()[:16]


def text_batches(study: Study, coded_only: bool = False) -> Iterator[list[Text]]:
    """Reasons, then answers, in order of arrival. A batch is of one kind, and never empty.

    Excluded participants' texts are here, since an exclusion can be undone.
    """
    reasons = Rating.objects.filter(
        assignment__participant__study=study, assignment__participant__preview=False
    ).exclude(reason="")
    answers = Answer.objects.filter(
        participant__study=study, participant__preview=False, question__kind=Question.Kind.TEXT
    ).exclude(question__key=_STRENGTH_QUESTION)
    if coded_only:
        reasons = reasons.filter(Exists(Coding.objects.filter(rating=OuterRef("pk"))))
        answers = answers.filter(Exists(Coding.objects.filter(answer=OuterRef("pk"))))
    yield from _batches("reason", reasons.values_list("id", "reason"))
    yield from _batches("answer", answers.values_list("id", "value"))


def _batches(kind: Kind, rows: QuerySet) -> Iterator[list[Text]]:
    last = 0
    while batch := list(rows.filter(id__gt=last).order_by("id")[:_BATCH]):
        last = batch[-1][0]
        if texts := [Text(kind, id, body) for id, body in batch if isinstance(body, str) and body]:
            yield texts


def blind_order(texts: Iterable[Text]) -> list[Text]:
    """Reasons, then answers, each shuffled. Coders share the order, so that their work overlaps."""
    return sorted(texts, key=lambda text: (text.kind == "answer", text.handle))
