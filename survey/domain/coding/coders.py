"""Who codes a study, and whether they see the suggestions."""

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from survey.domain.errors import DomainError
from survey.domain.study import log
from survey.domain.study.lock import lock_study
from survey.domain.trials.text import storable
from survey.models import Coder, LogEntry, Study
from survey.models.study import new_token

LONGEST_NAME = 100


@transaction.atomic
def add_coder(study: Study, name: str, user: log.Actor) -> Coder:
    name = " ".join(storable(name).split())
    if len(name) > LONGEST_NAME:
        raise DomainError(
            _("A coder's name may have at most %(limit)s characters.") % {"limit": LONGEST_NAME}
        )
    # The lock keeps two owners from taking the same number.
    lock_study(study)
    last = study.coders.aggregate(last=Max("number"))["last"] or 0
    coder = Coder.objects.create(study=study, number=last + 1, name=name)
    log.record(study, user, LogEntry.Action.CODER_ADDED, coder.label)
    return coder


@transaction.atomic
def revoke_coder(coder: Coder, user: log.Actor) -> None:
    """Their link stops working. Their codes stay, and still count."""
    coder.revoked = True
    coder.save(update_fields=["revoked"])
    log.record(coder.study, user, LogEntry.Action.CODER_REMOVED, coder.label)


@transaction.atomic
def set_aside(coder: Coder, aside: bool, user: log.Actor) -> None:
    """Stop counting their codes, or count them again. None is deleted."""
    if coder.set_aside != aside:
        coder.set_aside = aside
        coder.save(update_fields=["set_aside"])
        action = LogEntry.Action.CODES_SET_ASIDE if aside else LogEntry.Action.CODES_COUNTED
        log.record(coder.study, user, action, coder.label)


@transaction.atomic
def reissue_coder(coder: Coder, user: log.Actor) -> None:
    coder.revoked, coder.token = False, new_token()
    coder.save(update_fields=["revoked", "token"])
    log.record(coder.study, user, LogEntry.Action.REISSUED, coder.label)


@transaction.atomic
def show_suggestions(study: Study, shown: bool, user: log.Actor) -> None:
    if study.show_suggestions != shown:
        study.show_suggestions = shown
        study.save(update_fields=["show_suggestions"])
        action = LogEntry.Action.SUGGESTIONS_SHOWN if shown else LogEntry.Action.SUGGESTIONS_HIDDEN
        log.record(study, user, action)
