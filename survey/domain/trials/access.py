"""Who a token belongs to, and whether they may answer now."""

import re

from django.utils.translation import gettext as _

from survey.domain.errors import ConflictError
from survey.domain.study.stopping import newcomer_refusal
from survey.domain.trials import lookups
from survey.models import Participant, Study

TOKEN = re.compile(r"[A-Za-z0-9_-]{1,64}")


def find_participant(token: str) -> Participant | None:
    """With all of their row and their study's, for a page."""
    people = Participant.objects.select_related("study").filter(revoked=False)
    return people.filter(token=token).first() if TOKEN.fullmatch(token) else None


def authenticate(token: str) -> Participant | None:
    """With only what a game or a rating needs, for the API."""
    return lookups.participant(token) if TOKEN.fullmatch(token) else None


def refusal(participant: Participant) -> str | None:
    """Why they may not answer now, if there is a reason."""
    if participant.withdrawn_at:
        return _("You have withdrawn from this study, and your answers have been erased.")
    return None if participant.preview else study_refusal(participant.study)


def consent_refusal(participant: Participant) -> str | None:
    """Why they may not begin now. A stopping rule turns away only those who have not."""
    if participant.preview or participant.withdrawn_at:
        return refusal(participant)
    return sign_up_refusal(participant.study)


def sign_up_refusal(study: Study) -> str | None:
    return study_refusal(study) or newcomer_refusal(study)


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
    """Read their row and their study again, and hold the row until the transaction ends."""
    fields = [field.attname for field in Participant._meta.concrete_fields]
    participant.refresh_from_db(
        fields=fields, from_queryset=Participant.objects.select_for_update()
    )
