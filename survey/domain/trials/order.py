"""Which games a participant is dealt, and in what order."""

from collections import Counter, defaultdict
from random import Random

from django.db.models import Count, Q, QuerySet

from survey.domain.trials import lookups
from survey.domain.trials.access import check_admitted
from survey.domain.trials.errors import NoSuchGameError, OutOfTurnError
from survey.models import Game, Participant, Study, Trial


def games_per_participant(study: Study) -> int:
    sizes = Counter(_rated_games(study).values_list("condition", flat=True)).values()
    return sum(min(size, study.subset_size or size) for size in sizes)


def deal_games(participant: Participant, rng: Random | None = None) -> list[Game]:
    """Store the participant's own order of games. The caller saves `game_count`."""
    games = _draw(participant, rng or Random(participant.token))
    if not participant.preview:
        Trial.objects.bulk_create(
            Trial(participant=participant, position=position, game=game)
            for position, game in enumerate(games, 1)
        )
    participant.game_count = len(games)
    return games


def game_at(participant: Participant, position: int) -> Game:
    """A game that they have reached."""
    check_reached(participant, position)
    if position > participant.rated_count:
        check_admitted(participant)
    if participant.preview:
        # A preview leaves no rows behind, so its token deals the same games each time.
        return _draw(participant, Random(participant.token))[position - 1]
    game = lookups.game(participant, position)
    if game is None:
        raise OutOfTurnError
    return game


def practice_game(study: Study) -> Game | None:
    return study.games.filter(role=Game.Role.PRACTICE).first()


def check_reached(participant: Participant, position: int) -> None:
    if participant.step in (Participant.Step.CONSENT, Participant.Step.PRE):
        raise OutOfTurnError
    if not 1 <= position <= participant.game_count:
        raise NoSuchGameError
    if position > participant.rated_count + 1:
        raise OutOfTurnError


def _rated_games(study: Study) -> QuerySet[Game]:
    return study.games.filter(role=Game.Role.RATED, condition__isnull=False)


def _draw(participant: Participant, rng: Random) -> list[Game]:
    study = participant.study
    games = list(_rated_games(study).only("study", "condition", "number"))
    rng.shuffle(games)
    if study.subset_size is None:
        return games
    if not participant.preview:
        # The sort is stable, so the shuffle settles ties.
        dealt = _times_dealt(participant)
        games.sort(key=lambda game: dealt.get(game.pk, (0, 0)))
    by_condition = defaultdict(list)
    for game in games:
        by_condition[game.condition_id].append(game)
    chosen = [game for pool in by_condition.values() for game in pool[: study.subset_size]]
    rng.shuffle(chosen)
    return chosen


def _times_dealt(participant: Participant) -> dict[int, tuple[int, int]]:
    """For each game, how often it has gone to this participant's group, and to anyone."""
    rows = (
        Trial.objects.filter(participant__study=participant.study_id)
        .values_list("game")
        .annotate(
            in_group=Count("id", filter=Q(participant__group=participant.group_id)),
            in_all=Count("id"),
        )
    )
    return {game: (in_group, in_all) for game, in_group, in_all in rows}
