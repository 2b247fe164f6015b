"""The steps of taking part. Each is taken once, in turn, and may be repeated to no effect."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from survey.domain.errors import ConflictError
from survey.domain.study.lock import lock_study
from survey.domain.trials import lookups
from survey.domain.trials.access import check_admitted, lock
from survey.domain.trials.activity import Activity, total_activity
from survey.domain.trials.answers import Strength, clean_answers
from survey.domain.trials.errors import (
    AlreadyAnsweredError,
    InvalidFieldsError,
    OutOfTurnError,
    blaming,
)
from survey.domain.trials.order import check_reached, deal_games
from survey.domain.trials.text import clean_text
from survey.models import Answer, Participant, Question, Rating, Study

Step = Participant.Step


@dataclass(frozen=True)
class Submission:
    score: int
    reason: str = ""
    remembered: bool = False
    marked_moves: Sequence[int] = ()


def consent_version(study: Study) -> str:
    """A hash of everything on the information sheet, in every language."""
    sheet = [study.title, study.information, study.consent_text]
    sheet += [study.contact, study.ethics_approval]
    return hashlib.sha256(json.dumps(sheet, sort_keys=True).encode()).hexdigest()[:16]


@transaction.atomic
def give_consent(
    participant: Participant,
    may_quote: bool = False,
    may_share: bool = False,
    version_read: str | None = None,
) -> None:
    # Subsets stay balanced only if they are dealt one at a time.
    study = lock_study(participant.study)
    lock(participant)
    participant.study = study
    if participant.step != Step.CONSENT:
        if (participant.may_quote, participant.may_share) != (may_quote, may_share):
            raise AlreadyAnsweredError
        return
    check_admitted(participant)
    version = consent_version(study)
    if version_read not in (None, version):
        raise ConflictError(_("The information sheet has changed. Please read it again."))
    deal_games(participant)
    participant.may_quote, participant.may_share = may_quote, may_share
    participant.consent_version, participant.consent_language = version, get_language() or ""
    participant.consented_at = timezone.now()
    _advance(participant, Step.PRE)


@transaction.atomic
def submit_answers(
    participant: Participant,
    stage: str,
    answers: Mapping[str, object],
    strength: Strength | None = None,
) -> None:
    """Store a questionnaire. The first one may bring the participant's strength."""
    lock(participant)
    steps_past = Step.values.index(participant.step) - Step.values.index(stage)
    if steps_past <= 0:
        check_admitted(participant)
    if steps_past < 0:
        raise OutOfTurnError
    questions = {q.key: q for q in participant.study.questions.filter(stage=stage)}
    cleaned = clean_answers(questions.values(), answers)
    if strength:
        with blaming("strength.value"):
            strength.check()
    stated = (strength.scale, strength.value) if strength else ("", None)

    if steps_past:
        stored = participant.answers.filter(question__stage=stage)
        same = cleaned == dict(stored.values_list("question__key", "value")) and (
            stage == Question.Stage.POST
            or stated == (participant.strength_scale, participant.strength)
        )
        if not (same or participant.preview):
            raise AlreadyAnsweredError
        return

    if not participant.preview:
        Answer.objects.bulk_create(
            Answer(participant=participant, question=questions[key], value=value)
            for key, value in cleaned.items()
        )
    if stage == Question.Stage.PRE:
        participant.strength_scale, participant.strength = stated
        _advance(participant, Step.GAME if participant.game_count else Step.POST)
    else:
        participant.finished_at = timezone.now()
        _advance(participant, Step.DONE)


def finish_practice(participant: Participant) -> None:
    if participant.practised:
        return
    check_admitted(participant)
    check_reached(participant, 1)
    Participant.objects.filter(pk=participant.pk).update(
        practised=True, last_active_at=timezone.now()
    )
    participant.practised = True


def submit_rating(
    participant: Participant,
    position: int,
    submission: Submission,
    activity: Activity | None = None,
) -> None:
    """Store a rating, which is final. The hot path: one read, and two writes under the lock."""
    check_reached(participant, position)
    with blaming("reason"):
        reason = clean_text(submission.reason)
    if participant.preview:
        _claim(participant, position)
        return
    found = lookups.trial(participant, position)
    if found is None:
        # They withdrew while this request was on its way.
        raise OutOfTurnError
    trial, length = found
    marks = sorted(set(submission.marked_moves))
    if marks and not 1 <= marks[0] <= marks[-1] <= length:
        cause = _("Moves are numbered from 1 to %(length)s.") % {"length": length}
        raise InvalidFieldsError({"marked_moves": cause})
    answer = vars(submission) | {"reason": reason, "marked_moves": marks}
    if position > participant.rated_count:
        check_admitted(participant)
        seconds, furthest = total_activity(participant, activity)
        with transaction.atomic():
            if _claim(participant, position):
                Rating.objects.create(
                    trial_id=trial,
                    active_seconds=seconds,
                    furthest_move=furthest and min(furthest, length),
                    **answer,
                )
                return
    if Rating.objects.filter(trial=trial).values(*answer).first() != answer:
        raise AlreadyAnsweredError


def _claim(participant: Participant, position: int) -> bool:
    """Move past this game. Of two requests at once, only one finds the row still to be moved."""
    changes = {
        "rated_count": position,
        "step": Step.POST if position == participant.game_count else Step.GAME,
        "draft": None,
        "activity": None,
        "last_active_at": timezone.now(),
    }
    waiting = Participant.objects.filter(
        pk=participant.pk, step=Step.GAME, rated_count=position - 1
    )
    if not waiting.update(**changes):
        return False
    for field, value in changes.items():
        setattr(participant, field, value)
    return True


def _advance(participant: Participant, step: Step) -> None:
    participant.step, participant.draft, participant.last_active_at = step, None, timezone.now()
    participant.save()
