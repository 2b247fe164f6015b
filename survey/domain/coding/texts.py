"""What there is to code: participants' reasons, and their answers in words."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from django.conf import settings

from survey.models import Answer, Question, Rating, Study

Kind = Literal["reason", "answer"]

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


def study_texts(study: Study) -> list[Text]:
    """In order of arrival. Excluded participants' texts are here, as an exclusion can be undone."""
    reasons = Rating.objects.filter(
        assignment__participant__study=study, assignment__participant__preview=False
    )
    answers = Answer.objects.filter(
        participant__study=study, participant__preview=False, question__kind=Question.Kind.TEXT
    ).exclude(question__key=_STRENGTH_QUESTION)
    texts = [Text("reason", *row) for row in reasons.order_by("id").values_list("id", "reason")]
    texts += [Text("answer", *row) for row in answers.order_by("id").values_list("id", "value")]
    return [text for text in texts if isinstance(text.body, str) and text.body.strip()]


def blind_order(texts: list[Text]) -> list[Text]:
    """Reasons, then answers, each shuffled. Coders share the order, so that their work overlaps."""
    return sorted(texts, key=lambda text: (text.kind == "answer", text.handle))
