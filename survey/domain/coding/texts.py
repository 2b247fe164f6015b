"""What there is to code: participants' reasons, and their answers in words."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet

from survey.models import Answer, Coding, Question, Rating, Study

Kind = Literal["reason", "answer"]
# The column by which a coding names a text of each kind.
CODING_COLUMN: dict[Kind, str] = {"reason": "rating_id", "answer": "answer_id"}

# Nothing to code in it, and it would tell a coder the writer's group.
_STRENGTH_QUESTION = "strength"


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


def texts_of(study: Study, kind: Kind, coded_only: bool = False) -> Iterator[Text]:
    """In order of arrival, streamed from one query.

    Excluded participants' texts are here, since an exclusion can be undone.
    """
    rows: QuerySet
    if kind == "reason":
        rows = Rating.objects.filter(
            trial__participant__study=study, trial__participant__preview=False
        ).values_list("id", "reason")
    else:
        rows = Answer.objects.filter(
            participant__study=study, participant__preview=False, question__kind=Question.Kind.TEXT
        )
        rows = rows.exclude(question__key=_STRENGTH_QUESTION).values_list("id", "value")
    if coded_only:
        rows = rows.filter(Exists(Coding.objects.filter(**{CODING_COLUMN[kind]: OuterRef("pk")})))
    for id, body in rows.order_by("id").iterator():
        if isinstance(body, str) and body:
            yield Text(kind, id, body)


def blind_order(texts: Iterable[Text]) -> list[Text]:
    """Reasons, then answers, each shuffled. Coders share the order, so that their work overlaps."""
    return sorted(texts, key=lambda text: (text.kind == "answer", text.handle))
