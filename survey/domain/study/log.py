"""The record of who did what to a study."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser

from survey.models import LogEntry, Study

# None stands for a command, or a participant.
Actor = AbstractBaseUser | AnonymousUser | None


def record(study: Study, user: Actor, action: str, detail: str = "") -> LogEntry:
    actor = user.get_username() if user else ""
    return LogEntry.objects.create(study=study, actor=actor, action=action, detail=detail)
