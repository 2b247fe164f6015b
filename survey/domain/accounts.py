"""Accounts, and which of them own a study."""

import secrets

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from survey.domain import log
from survey.domain.errors import ConflictError, DomainError
from survey.models import LogEntry, Study


def find_or_create_account(username: str) -> tuple[User, str | None]:
    """The account of that name, and its random password if it had to be made."""
    username = User.normalize_username(username.strip())
    user = User.objects.filter(username__iexact=username).first()
    if user and not user.is_active:
        raise DomainError(_("The account “%(name)s” is disabled.") % {"name": user.username})
    if user:
        return user, None
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError as error:
        raise DomainError(" ".join(error.messages)) from None
    password = secrets.token_urlsafe(12)
    return User.objects.create_user(username, password=password), password


@transaction.atomic
def add_owner(study: Study, username: str, user: log.Actor) -> tuple[User, str | None]:
    owner, password = find_or_create_account(username)
    if study.owners.contains(owner):
        raise ConflictError(_("“%(name)s” already owns this study.") % {"name": owner.username})
    study.owners.add(owner)
    log.record(study, user, LogEntry.Action.OWNER_ADDED, owner.username)
    return owner, password


@transaction.atomic
def remove_owner(study: Study, owner: User, user: log.Actor) -> None:
    Study.objects.select_for_update().get(pk=study.pk)
    if not study.owners.exclude(pk=owner.pk).exists():
        raise ConflictError(_("A study needs an owner. Add another one first."))
    study.owners.remove(owner)
    log.record(study, user, LogEntry.Action.OWNER_REMOVED, owner.username)
