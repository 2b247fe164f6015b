"""Participants who have answered, by the steps that real ones take."""

from survey.domain.people.recruiting import add_participant
from survey.domain.trials import steps
from survey.domain.trials.activity import Activity
from tests.participants import RIGHT_ANSWERS

VARIED = (1, 2, 3, 4, 5) * 4


def respond(
    study,
    group="amateur",
    scores=VARIED,
    reason="A reason",
    seconds=90,
    furthest=60,
    quiz=RIGHT_ANSWERS,
    **fields,
):
    """Rates a game for each score, and finishes if that is all of them."""
    participant = add_participant(study, group, **fields)
    steps.give_consent(participant, may_quote=True, may_share=True)
    first, last = (study.questions.filter(stage=stage).first().key for stage in ("pre", "post"))
    steps.submit_answers(participant, "pre", {first: reason}, steps.Strength("club24", 2100))
    if study.quiz:
        steps.submit_answers(participant, "quiz", quiz)
    for position, score in enumerate(scores, 1):
        submission = steps.Submission(
            score, reason, remembered=position == 2, marked_moves=[position]
        )
        steps.submit_rating(participant, position, submission, Activity("visit", seconds, furthest))
        participant.refresh_from_db()
    if participant.step == "post":
        steps.submit_answers(participant, "post", {last: reason})
    return participant
