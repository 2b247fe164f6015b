"""Which researchers own a study."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from survey.domain.errors import ConflictError, DomainError
from survey.domain.people.researchers import add_researcher
from survey.domain.study import log
from survey.domain.study.lock import lock_study
from survey.models import LogEntry, Study


@transaction.atomic
def add_owner(study: Study, username: str, user: log.Actor) -> tuple[User, str | None]:
    """The owner, and a password if their account had to be made."""
    found = User.objects.filter(username__iexact=User.normalize_username(username)).first()
    owner, password = (found, None) if found else add_researcher(username)
    if not owner.is_active:
        raise DomainError(_("The account “%(name)s” is disabled.") % {"name": owner.username})
    if study.owners.contains(owner):
        raise ConflictError(_("“%(name)s” already owns this study.") % {"name": owner.username})
    study.owners.add(owner)
    log.record(study, user, LogEntry.Action.OWNER_ADDED, owner.username)
    return owner, password


@transaction.atomic
def remove_owner(study: Study, owner: User, user: log.Actor) -> None:
    lock_study(study)
    if not study.owners.exclude(pk=owner.pk).exists():
        raise ConflictError(_("A study needs an owner. Add another one first."))
    study.owners.remove(owner)
    log.record(study, user, LogEntry.Action.OWNER_REMOVED, owner.username)
