"""The reads behind every game and rating.

They are SQL because the ORM spent longer composing them than the rest of a request took.
Any field that they leave out is loaded when it is first used.
"""

from django.db import connection

from survey.models import Game, Participant, Study

PARTICIPANT = """
    SELECT p.id, p.study_id, p.token, p.preview, p.step, p.game_count, p.rated_count,
           p.activity, p.withdrawn_at, s.state, s.judged_side AS side
    FROM survey_participant p JOIN survey_study s ON s.id = p.study_id
    WHERE p.token = %s AND NOT p.revoked
"""
AT_POSITION = """
    FROM survey_trial t JOIN survey_game g ON g.id = t.game_id
    WHERE t.participant_id = %s AND t.position = %s
"""
GAME = "SELECT g.id, g.start_sfen, g.moves, g.notation, g.cut_at" + AT_POSITION
TRIAL = "SELECT t.id, CASE WHEN g.cut_at < g.length THEN g.cut_at ELSE g.length END" + AT_POSITION


def participant(token: str) -> Participant | None:
    for row in Participant.objects.raw(PARTICIPANT, [token]):
        joined = {"id": row.study_id, "state": vars(row)["state"], "judged_side": vars(row)["side"]}
        row.study = Study.from_db(row._state.db, list(joined), list(joined.values()))
        return row
    return None


def game(participant: Participant, position: int) -> Game | None:
    return next(iter(Game.objects.raw(GAME, [participant.pk, position])), None)


def trial(participant: Participant, position: int) -> tuple[int, int] | None:
    """Its id, and the number of moves that the participant is shown."""
    with connection.cursor() as cursor:
        cursor.execute(TRIAL, [participant.pk, position])
        return cursor.fetchone()
