"""Who a token belongs to, and whether they may answer now."""

import re

from django.utils.translation import gettext as _

from survey.domain.errors import ConflictError
from survey.models import Participant, Study

TOKEN = re.compile(r"[A-Za-z0-9_-]{1,64}")


def find_participant(token: str) -> Participant | None:
    if not TOKEN.fullmatch(token):
        return None
    try:
        return (
            Participant.objects.select_related("study")
            .defer("study__frozen_design", "study__provenance")
            .get(token=token, revoked=False)
        )
    except Participant.DoesNotExist:
        return None


def refusal(participant: Participant) -> str | None:
    """Why they may not answer now, if there is a reason."""
    if participant.withdrawn_at:
        return _("You have withdrawn from this study, and your answers have been erased.")
    return None if participant.preview else study_refusal(participant.study)


def study_refusal(study: Study) -> str | None:
    if study.state == Study.State.DRAFT:
        return _("This study has not opened yet. Please try the link again later.")
    if study.state == Study.State.CLOSED:
        return _("This study has closed, and takes no more answers.")
    return None


def check_admitted(participant: Participant) -> None:
    if reason := refusal(participant):
        raise ConflictError(reason)


def lock(participant: Participant) -> None:
    """Read their row again, and hold it until the transaction ends."""
    study = participant.study
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update())
    participant.study = study
