"""The addresses that a researcher hands out."""

from django.http import HttpRequest
from django.urls import reverse

from survey.models import Participant, Study
from survey.site.links import absolute_url


def link_of(participant: Participant, request: HttpRequest | None = None) -> str:
    """Empty if it no longer leads anywhere."""
    if participant.revoked or participant.withdrawn_at:
        return ""
    return absolute_url(reverse("participant:home", args=[participant.token]), request)


def open_link_of(study: Study, request: HttpRequest) -> str:
    return absolute_url(reverse("participant:join", args=[study.open_token]), request)
