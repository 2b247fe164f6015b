"""Raters whose answers deserve a second look, and leaving them out."""

from django.db import models, transaction
from django.db.models import Count, F, Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from survey.domain.errors import DomainError
from survey.domain.study import log
from survey.domain.trials import withdrawal
from survey.models import LogEntry, Participant, Rating, Study

# With fewer ratings than these, a careful rater would often be flagged by chance.
FEWEST_TO_JUDGE_PACE = 3
FEWEST_TO_JUDGE_SAMENESS = 5


class Flag(models.TextChoices):
    RUSHED = "rushed", _("Rushed")
    UNOPENED = "unopened", _("Did not open the moves")
    ONE_ANSWER = "one_answer", _("Always the same answer")


def flags_by_participant(study: Study) -> dict[int, list[Flag]]:
    """The flags of each flagged participant, by id, in one query. A flag excludes nobody."""
    ratings = Rating.objects.filter(trial__participant__study=study)
    tallies = ratings.values(rater=F("trial__participant")).annotate(
        ratings=Count("pk"),
        scores=Count("score", distinct=True),
        timed=Count("active_seconds"),
        rushed=Count("pk", filter=Q(active_seconds__lt=study.rush_seconds)),
        followed=Count("furthest_move"),
        unopened=Count("pk", filter=Q(furthest_move=0)),
    )
    flagged = {}
    for tally in tallies:
        raised = {
            Flag.RUSHED: _mostly(tally["rushed"], tally["timed"]),
            Flag.UNOPENED: _mostly(tally["unopened"], tally["followed"]),
            Flag.ONE_ANSWER: tally["scores"] == 1 and tally["ratings"] >= FEWEST_TO_JUDGE_SAMENESS,
        }
        if flags := [flag for flag, applies in raised.items() if applies]:
            flagged[tally["rater"]] = flags
    return flagged


@transaction.atomic
def exclude(participant: Participant, reason: str, user: log.Actor) -> None:
    """Leave them out of the results. Nothing is deleted."""
    if not (reason := reason.strip()):
        raise DomainError(gettext("Give the reason for the exclusion."))
    participant.exclusion_reason = reason
    participant.save(update_fields=["exclusion_reason"])
    log.record(participant.study, user, LogEntry.Action.EXCLUDED, f"{participant.label}: {reason}")


@transaction.atomic
def include(participant: Participant, user: log.Actor) -> None:
    if participant.exclusion_reason:
        participant.exclusion_reason = ""
        participant.save(update_fields=["exclusion_reason"])
        log.record(participant.study, user, LogEntry.Action.INCLUDED, participant.label)


@transaction.atomic
def erase(participant: Participant, user: log.Actor) -> None:
    """Delete their answers for good, as when they ask for it by letter."""
    withdrawal.erase(participant)
    log.record(participant.study, user, LogEntry.Action.ERASED, participant.label)


def _mostly(count: int, among: int) -> bool:
    return among >= FEWEST_TO_JUDGE_PACE and 2 * count > among
