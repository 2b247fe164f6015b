"""Which rows of a study are results. The dashboard and the exports both ask here."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from django.db.models import QuerySet

from survey.analysis.exclusions import DEMO, SIMULATED, left_out
from survey.coding.references import cited_moves
from survey.models import HUMAN, Answer, Game, Participant, Rating, Study

CHUNK_ROWS = 500


class Mark(NamedTuple):
    participant: str
    game: str
    move: int
    marked: bool
    cited: bool


@lru_cache(maxsize=64)
def rater_label(number: int) -> str:
    return Participant(number=number).label


def notices(study: Study) -> list[str]:
    """What must be said wherever the study's results go."""
    return [SIMULATED] * study.simulated + [DEMO] * study.demo_humans


def raters_of(study: Study) -> QuerySet[Participant]:
    """Those who have consented and not withdrawn, the excluded among them."""
    present = study.participants.filter(preview=False, withdrawn_at=None)
    return present.exclude(step=Participant.Step.CONSENT)


def games_of(study: Study) -> QuerySet[Game]:
    return study.games.filter(role=Game.Role.RATED, condition__isnull=False)


def ratings_by(raters: QuerySet[Participant]) -> QuerySet[Rating]:
    return Rating.objects.filter(trial__participant__in=raters)


def answers_by(raters: QuerySet[Participant]) -> QuerySet[Answer]:
    return Answer.objects.filter(participant__in=raters)


class Exclusions:
    """The study's rules for leaving a rating out."""

    def __init__(self, study: Study) -> None:
        counted = raters_of(study).filter(exclusion_reason="")
        self._excluded = set(
            raters_of(study).exclude(exclusion_reason="").values_list("id", flat=True)
        )
        self._dropped_games: set[int] = set()
        if study.remembered_rule == Study.RememberedRule.GAME:
            remembered = ratings_by(counted).filter(
                remembered=True, trial__game__condition__key=HUMAN
            )
            self._dropped_games = set(remembered.values_list("trial__game", flat=True))

    def why(self, participant_id: int, game_id: int, condition: str, remembered: bool) -> str:
        return left_out(
            is_human=condition == HUMAN,
            remembered=remembered,
            excluded=participant_id in self._excluded,
            game_dropped=game_id in self._dropped_games,
        )


def marks_in(study: Study, ratings: QuerySet[Rating]) -> Iterator[Mark]:
    """Each move that a rating marks, or that its reason cites."""
    games = {
        game.pk: (game.label, game.shown_moves, game.notation["japanese"])
        for game in games_of(study)
    }
    rows = ratings.order_by("id").values_list(
        "trial__participant__number", "trial__game", "reason", "marked_moves"
    )
    for number, game_id, reason, marked in rows.iterator(CHUNK_ROWS):
        game, moves, notation = games[game_id]
        cited = cited_moves(reason, moves, notation) if reason else []
        for move in sorted({*marked, *cited}):
            if 1 <= move <= len(moves):  # An imported archive may hold any number.
                yield Mark(rater_label(number), game, move, move in marked, move in cited)
