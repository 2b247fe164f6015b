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
