"""Coming in by a study's open link."""

from django.db import transaction
from django.utils.crypto import salted_hmac

from survey.domain.errors import ConflictError
from survey.domain.people.recruiting import add_participant
from survey.domain.study.lock import lock_study
from survey.domain.trials.access import study_refusal
from survey.models import Participant, RaterGroup, Study
from survey.models.study import new_token


@transaction.atomic
def join(study: Study, group: RaterGroup, form_id: str, external_id: str = "") -> Participant:
    """Sign someone up. People are never recognised by their address or their browser.

    A recruiting service's id brings its holder back to their own answers. A form that is sent
    twice makes one participant, but only until that one consents: after that, whoever sends it
    again is somebody else.
    """
    if reason := study_refusal(lock_study(study)):
        raise ConflictError(reason)
    if external_id and (known := study.participants.filter(external_id=external_id).first()):
        return known
    token = salted_hmac(__name__, f"{study.open_token} {form_id}", algorithm="sha256")
    fields = {"token": token.hexdigest()[:32], "external_id": external_id}
    if earlier := Participant.objects.filter(token=fields["token"]).first():
        if _is_untouched(earlier) and (earlier.group, earlier.external_id) == (group, external_id):
            return earlier
        fields["token"] = new_token()
    return add_participant(study, group, group_self_declared=True, **fields)


def _is_untouched(participant: Participant) -> bool:
    return not (participant.consented_at or participant.withdrawn_at or participant.revoked)
