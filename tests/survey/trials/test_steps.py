"""Requests that meet: each has a connection of its own, as in the server."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest
from django.db import connection, transaction

from survey.domain.errors import ConflictError
from survey.domain.games.storing import BATCH_SIZE, store_games
from survey.domain.study.lifecycle import create_study
from survey.domain.trials.access import find_participant
from survey.domain.trials.steps import Submission, give_consent, submit_rating
from survey.domain.trials.withdrawal import withdraw
from survey.models import Rating, Study
from tests.factories import random_records
from tests.participants import Api, reach

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def elsewhere():
    def run(action):
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        yield lambda action: threads.submit(run, action)


def race(elsewhere, participant, action, values):
    """Those of `values` that were accepted, when all requests read the row before any writes."""
    all_have_read = Barrier(len(values))

    def attempt(value):
        own_copy = find_participant(participant.token)
        all_have_read.wait()
        try:
            action(own_copy, value)
        except ConflictError:
            return None
        return value

    attempts = [elsewhere(lambda value=value: attempt(value)) for value in values]
    return [value for each in attempts if (value := each.result()) is not None]


def test_simultaneous_requests_store_one_answer(study, elsewhere):
    newcomer = reach(study, "consent")
    assert race(elsewhere, newcomer, give_consent, [True] * 4) == [True] * 4
    assert newcomer.trials.count() == 20

    def rate(participant, score):
        submit_rating(participant, 1, Submission(score))

    accepted = race(elsewhere, reach(study, "game"), rate, [1, 1, 5, 5])
    assert accepted == [Rating.objects.get().score] * 2


def test_a_rating_on_its_way_does_not_outlive_a_withdrawal(study):
    participant = reach(study, "game")
    withdraw(find_participant(participant.token))
    with pytest.raises(ConflictError):
        submit_rating(participant, 1, Submission(3, "private"))
    assert not Rating.objects.exists()


def test_participants_answer_in_the_middle_of_a_long_import(study, researcher, elsewhere):
    api, draft = Api(reach(study, "game")), create_study("next", "Next", researcher)
    stored_at_each_rating = []

    def records():
        for number in range(2 * BATCH_SIZE + 1):
            if number % BATCH_SIZE == 0:
                position = len(stored_at_each_rating) + 1
                assert elsewhere(lambda at=position: api.rate(at)).result().status_code == 200
                stored_at_each_rating.append(draft.games.count())
            record = random_records()[number % 20]
            yield replace(record, moves=record.moves[: 5 + number // 20])

    store_games(draft, records())
    assert stored_at_each_rating == [0, BATCH_SIZE, 2 * BATCH_SIZE]
    assert Rating.objects.count() == 3


def test_while_a_job_writes_games_are_read_and_a_rating_waits_its_turn(study, elsewhere):
    api = Api(reach(study, "game"))
    with transaction.atomic():
        Study.objects.update(name="being written")
        assert elsewhere(lambda: api.get("games/1")).result().json()["position"] == 1
        rating = elsewhere(lambda: api.rate(1, 5))
        assert elsewhere(lambda: api.get("progress")).result().json()["games"] == 20
    assert rating.result().json()["rated"] == 1
    assert Rating.objects.get().score == 5
