"""The reads behind every game and rating.

They are SQL because the ORM spent longer composing them than the rest of a request took.
Any field that they leave out is loaded when it is first used.
"""

from typing import NamedTuple

from django.db import connection

from survey.models import Game, Participant, Question, Study

PARTICIPANT = """
    SELECT p.id, p.study_id, p.token, p.preview, p.step, p.game_count, p.rated_count,
           p.activity, p.withdrawn_at, s.kind, s.state
    FROM survey_participant p JOIN survey_study s ON s.id = p.study_id
    WHERE p.token = %s AND NOT p.revoked
"""
AT_POSITION = """
    FROM survey_trial t JOIN survey_game g ON g.id = t.game_id
    WHERE t.participant_id = %s AND t.position = %s
"""
GAME = "SELECT g.id, g.start_sfen, g.moves, g.notation, g.cut_at, g.judged_side" + AT_POSITION
TRIAL = f"""
    SELECT t.id, CASE WHEN g.cut_at < g.length THEN g.cut_at ELSE g.length END,
           EXISTS (SELECT 1 FROM survey_question q
                   WHERE q.study_id = g.study_id AND q.stage = '{Question.Stage.TRIAL}')
    {AT_POSITION}
"""


class TrialRow(NamedTuple):
    id: int
    moves_shown: int
    has_scales: bool


def participant(token: str) -> Participant | None:
    for row in Participant.objects.raw(PARTICIPANT, [token]):
        joined = {"id": row.study_id, "kind": vars(row)["kind"], "state": vars(row)["state"]}
        row.study = Study.from_db(row._state.db, list(joined), list(joined.values()))
        return row
    return None


def game(participant: Participant, position: int) -> Game | None:
    return next(iter(Game.objects.raw(GAME, [participant.pk, position])), None)


def trial(participant: Participant, position: int) -> TrialRow | None:
    with connection.cursor() as cursor:
        cursor.execute(TRIAL, [participant.pk, position])
        row = cursor.fetchone()
    return row and TrialRow(*row)
