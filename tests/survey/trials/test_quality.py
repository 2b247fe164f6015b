from datetime import timedelta

import pytest
from django.utils import timezone

from survey.domain.errors import DomainError
from survey.domain.people import recruiting
from survey.domain.people.progress import progress_of
from survey.domain.trials import quality
from survey.domain.trials.quality import Flag
from survey.models import Participant, Rating
from tests.respondents import respond


@pytest.mark.parametrize(
    ("conduct", "flags"),
    [
        ({}, None),
        ({"seconds": 19}, [Flag.RUSHED]),
        ({"seconds": 20}, None),
        ({"furthest": 0}, [Flag.UNOPENED]),
        ({"scores": [3] * 5}, [Flag.ONE_ANSWER]),
        ({"scores": [3] * 5, "seconds": 2, "furthest": 0}, list(Flag)),
        ({"scores": [3] * 4}, None),
        ({"scores": [1, 2], "seconds": 2, "furthest": 0}, None),
        ({"seconds": None, "furthest": None}, None),
    ],
)
def test_flags(study, conduct, flags):
    participant = respond(study, **{"scores": [1, 2, 3, 4, 5]} | conduct)
    assert quality.flags_by_participant(study).get(participant.pk) == flags


def test_a_few_quick_games_are_not_rushing(study):
    participant = respond(study, scores=[1, 2, 3, 4])
    Rating.objects.filter(score__lte=2).update(active_seconds=3)
    assert quality.flags_by_participant(study) == {}

    Rating.objects.filter(score=3).update(active_seconds=3)
    assert quality.flags_by_participant(study) == {participant.pk: [Flag.RUSHED]}


def test_an_exclusion_needs_a_reason_is_logged_and_can_be_undone(study, researcher):
    participant = respond(study, scores=[4])
    with pytest.raises(DomainError, match="reason"):
        quality.exclude(participant, "  ", researcher)

    quality.exclude(participant, "Used an engine", researcher)
    assert Participant.objects.get().exclusion_reason == "Used an engine"
    quality.include(participant, researcher)

    assert Participant.objects.get().exclusion_reason == ""
    assert Rating.objects.get().score == 4
    assert list(study.log.values_list("actor", "action", "detail")[:2]) == [
        ("researcher", "included", "p001"),
        ("researcher", "excluded", "p001: Used an engine"),
    ]


def test_progress_counts_each_participant_once_and_no_preview(study):
    long_ago = timezone.now() - timedelta(days=4)
    respond(study, "professional")
    respond(study, "professional", exclusion_reason="A test run")
    respond(study, scores=[1, 2])
    stalled = respond(study, scores=[1])
    Participant.objects.filter(pk__in=[stalled.pk]).update(last_active_at=long_ago)
    Participant.objects.filter(step="done").update(last_active_at=long_ago)
    quality.erase(respond(study, scores=[1]), None)
    recruiting.add_participant(study, "amateur")
    recruiting.add_participant(study, "amateur", revoked=True)
    recruiting.start_preview(study)

    [progress] = progress_of([study])

    professionals, amateurs = progress.groups.values()
    assert (professionals.usable, professionals.excluded, professionals.ratings) == (1, 1, 40)
    assert amateurs.statuses == dict.fromkeys(
        ["active", "stalled", "withdrawn", "invited", "revoked"], 1
    )
    overall = progress.overall
    assert (overall.people, overall.planned, overall.ratings) == (7, 11, 43)
