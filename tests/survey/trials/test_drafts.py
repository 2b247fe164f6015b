import pytest

from survey.domain.errors import DomainError
from survey.domain.trials.drafts import MAX_DRAFT, StaleDraftError, save_draft
from survey.domain.trials.errors import AlreadyAnsweredError
from survey.domain.trials.steps import Submission, submit_rating
from tests.participants import reach


@pytest.fixture
def participant(study):
    return reach(study, "game")


def save(participant, text, visit, revision, based_on=0):
    draft = {"page": "game-1", "visit": visit, "revision": revision, "values": {"reason": [text]}}
    save_draft(participant, draft, based_on)


def saved(participant):
    participant.refresh_from_db()
    return participant.draft and participant.draft["values"]["reason"][0]


def test_a_visit_goes_on_after_a_lost_reply_and_ignores_its_own_late_request(participant):
    save(participant, "a", "phone", 1)
    save(participant, " abc\0\n", "phone", 3)
    save(participant, "ab", "phone", 2)
    assert saved(participant) == " abc\n"


def test_another_visit_overwrites_only_what_it_has_seen(participant):
    save(participant, "newer", "phone", 4)
    with pytest.raises(StaleDraftError) as refusal:
        save(participant, "stale", "laptop", 9, based_on=2)
    assert (
        refusal.value.newer["values"] == {"reason": [saved(participant)]} == {"reason": ["newer"]}
    )
    save(participant, "chosen", "laptop", 9, based_on=4)
    assert saved(participant) == "chosen"


def test_a_late_draft_does_not_land_on_the_next_game(participant):
    save(participant, "first game", "phone", 1)
    submit_rating(participant, 1, Submission(3))
    with pytest.raises(AlreadyAnsweredError):
        save(participant, "first game, still", "phone", 2)
    assert saved(participant) is None


def test_an_answer_that_is_too_long_to_submit_is_still_kept(participant):
    save(participant, "x" * 50_000, "phone", 1)
    with pytest.raises(DomainError, match="too long to save"):
        save(participant, "x" * MAX_DRAFT, "phone", 2)
    assert len(saved(participant)) == 50_000
