"""The truth about the games, once the study lets a participant have it."""

from dataclasses import dataclass

from survey.models import HUMAN, Participant, Rating, Study

CANNOT_SAY = 3


@dataclass(frozen=True)
class Reveal:
    position: int
    score: int
    condition: str

    @property
    def human(self) -> bool:
        return self.condition == HUMAN

    @property
    def right(self) -> bool | None:
        return None if self.score == CANNOT_SAY else self.human == (self.score > CANNOT_SAY)


def debrief(participant: Participant) -> list[Reveal]:
    """Each game that they rated; nothing while it must stay secret."""
    study = participant.study
    # Only for those who have finished, since a closed study can be opened again.
    if participant.step != Participant.Step.DONE or study.debrief == Study.Debrief.NEVER:
        return []
    if study.debrief == Study.Debrief.AFTER_CLOSING and study.state != Study.State.CLOSED:
        return []
    rows = (
        Rating.objects.filter(trial__participant=participant)
        .order_by("trial__position")
        .values_list("trial__position", "score", "trial__game__condition__key")
    )
    return [Reveal(*row) for row in rows]
