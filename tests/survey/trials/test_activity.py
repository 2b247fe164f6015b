from survey.domain.trials.activity import Activity, record_activity
from survey.domain.trials.steps import Submission, submit_rating
from tests.participants import ratings_of, reach


def test_visits_add_up_and_no_report_counts_twice(study):
    participant = reach(study, "game")
    for report in (("phone", 30, 60), ("phone", 30, 60), ("phone", 12, 20), ("laptop", 5, 10)):
        record_activity(participant, 1, Activity(*report))
    submit_rating(participant, 1, Submission(3), Activity("laptop", 8.5, 40))
    submit_rating(participant, 2, Submission(3))
    stored = ratings_of(participant).values_list("active_seconds", "furthest_move")
    assert list(stored) == [(38.5, 60), (None, None)]


def test_moves_seen_add_up_over_visits_to_no_more_than_the_game(study):
    participant = reach(study, "game")
    # As the first release stored it.
    study.participants.update(activity={"seconds": {"old": 5}, "furthest_move": 9})
    for seen in (12, 10):
        record_activity(participant, 1, Activity("phone", moves_seen=seen))
    submit_rating(participant, 1, Submission(3), Activity("laptop", 1, moves_seen=30))
    submit_rating(participant, 2, Submission(3), Activity("laptop", moves_seen=500))
    assert list(ratings_of(participant).values_list("active_seconds", "moves_seen")) == [
        (6, 42),
        (None, participant.trials.get(position=2).game.length),
    ]
