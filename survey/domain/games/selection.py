"""Which games are rated, and in which condition. Each change goes into the provenance."""

import time
from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from survey.domain.errors import DomainError
from survey.domain.games import provenance
from survey.domain.games.cutting import apply_cut
from survey.domain.games.filters import GameFilter
from survey.domain.games.sampling import draw
from survey.domain.games.storing import batches
from survey.domain.games.traits import named_players
from survey.domain.study.lock import lock_draft
from survey.models import HUMAN, Condition, Game, Job, Study

MOST_RATED = 500
BULK_ROWS = 500
BUNDLED_HUMANS = "fixtures/human.csa"


def rated_games(study: Study) -> QuerySet[Game]:
    return study.games.filter(role=Game.Role.RATED)


def human_games(study: Study) -> QuerySet[Game]:
    """Every game filed as human, rated or not."""
    return study.games.filter(condition__key=HUMAN)


def added_by(job: Job) -> QuerySet[Game]:
    runs = [Q(number__range=run) for run in job.result.get("numbers", [])]
    return job.study.games.filter(Q(*runs, _connector=Q.OR)) if runs else Game.objects.none()


def lacking(condition: Condition) -> int:
    """How many more games the design wants rated in this condition."""
    return max(0, condition.planned_games - condition.games.filter(role=Game.Role.RATED).count())


def draw_sample(
    condition: Condition, criteria: GameFilter, count: int, seed: int, per_player: int | None
) -> list[Game]:
    """Replace the condition's rated games with a seeded draw from those that pass the filter."""
    study = condition.study
    eligible = criteria.games(study).filter(Q(condition=condition) | Q(condition=None))
    eligible = eligible.exclude(role=Game.Role.PRACTICE)
    if condition.key == HUMAN:
        eligible = eligible.filter(generated=False)
    # By fingerprint, so that the order of the uploads makes no difference.
    rows = sorted(eligible.values_list("fingerprint", "pk", "black_name", "white_name"))
    if len(rows) < count:
        raise DomainError(
            _(
                "Only %(found)d games pass the filter and are in “%(condition)s” or in no "
                "condition, and %(count)d are needed. Widen the filter or add games."
            )
            % {"found": len(rows), "condition": condition.key, "count": count}
        )
    drawn = draw([named_players(*row[2:]) for row in rows], count, seed, per_player)
    if len(drawn) < count:
        raise DomainError(
            _(
                "With at most %(limit)d from one player, the draw reaches only %(found)d of "
                "%(count)d games. Raise the limit, or add games of other players."
            )
            % {"limit": per_player, "found": len(drawn), "count": count}
        )
    with transaction.atomic():
        locked = lock_draft(study)
        games = replace_rated(locked, condition, [rows[index][1] for index in drawn])
        provenance.note(
            locked,
            "sample",
            condition=condition.key,
            games=labels(games),
            candidates=len(rows),
            filter=criteria.to_json(),
            seed=seed,
            per_player=per_player,
        )
    return games


def replace_rated(locked: Study, condition: Condition, ids: Sequence[int]) -> list[Game]:
    rated_games(locked).filter(condition=condition).update(role=Game.Role.POOL)
    chosen = locked.games.filter(pk__in=ids)
    chosen.update(role=Game.Role.RATED, condition=condition)
    _selection_changed(locked)
    return list(chosen)


@transaction.atomic
def fill_plan(condition: Condition, games: QuerySet[Game]) -> None:
    """Rate the first of these games, as many as the condition lacks."""
    locked = lock_draft(condition.study)
    spare = games.filter(condition=condition, role=Game.Role.POOL)
    if taken := list(spare[: lacking(condition)]):
        locked.games.filter(pk__in=[game.pk for game in taken]).update(role=Game.Role.RATED)
        provenance.note(locked, "fill", condition=condition.key, games=labels(taken))
        _selection_changed(locked)


@transaction.atomic
def rate(study: Study, games: QuerySet[Game]) -> int:
    locked = lock_draft(study)
    games = games.exclude(role=Game.Role.RATED)
    if games.count() + rated_games(locked).count() > MOST_RATED:
        raise DomainError(_("A study rates at most %d games. Draw a sample.") % MOST_RATED)
    if homeless := games.filter(condition=None).first():
        raise DomainError(_("%s is in no condition. Move it to one first.") % homeless.label)
    for condition in locked.conditions.all():
        if chosen := labels(games.filter(condition=condition)):
            provenance.note(locked, "choose", role="rated", condition=condition.key, games=chosen)
    count = games.update(role=Game.Role.RATED)
    _selection_changed(locked)
    return count


@transaction.atomic
def make_practice(study: Study, games: QuerySet[Game]) -> Game:
    locked = lock_draft(study)
    chosen = list(games.all()[:2])
    if len(chosen) != 1:
        raise DomainError(_("A study has one practice game. Tick exactly one."))
    locked.games.filter(role=Game.Role.PRACTICE).update(role=Game.Role.POOL)
    locked.games.filter(pk=chosen[0].pk).update(role=Game.Role.PRACTICE)
    provenance.note(locked, "choose", role="practice", games=labels(chosen))
    _selection_changed(locked)
    return chosen[0]


@transaction.atomic
def return_to_pool(study: Study, games: QuerySet[Game]) -> int:
    locked = lock_draft(study)
    games = games.exclude(role=Game.Role.POOL)
    dropped = labels(games)
    if dropped:
        games.update(role=Game.Role.POOL)
        provenance.note(locked, "drop", games=dropped)
        _selection_changed(locked)
    return len(dropped)


def move(study: Study, games: QuerySet[Game], condition: Condition | None) -> int:
    """File games under another condition, in whose pool they arrive."""
    if condition and condition.key == HUMAN and games.filter(generated=True).exists():
        raise DomainError(_("A generated game cannot be a human game."))
    moved = 0
    for batch in _in_turns(study, games.exclude(condition=condition)):
        with transaction.atomic():
            return_to_pool(study, batch.filter(role=Game.Role.RATED))
            moved += batch.update(condition=condition)
    return moved


def delete(study: Study, games: QuerySet[Game]) -> int:
    deleted = 0
    for batch in _in_turns(study, games):
        with transaction.atomic():
            return_to_pool(study, batch)
            deleted += batch.only("pk").delete()[1].get(Game._meta.label, 0)
    return deleted


def labels(games: Sequence[Game] | QuerySet[Game]) -> list[str]:
    return [game.label for game in games]


def _selection_changed(locked: Study) -> None:
    apply_cut(locked)
    # A clone of the demo is a demonstration only while it rates one of the historical games.
    locked.demo_humans = rated_games(locked).filter(source__startswith=BUNDLED_HUMANS).exists()
    locked.save(update_fields=["demo_humans"])


def _in_turns(study: Study, games: QuerySet[Game]) -> Iterator[QuerySet[Game]]:
    """The games in batches. After each, other writers get as long as the batch took."""
    for ids in batches(list(games.values_list("pk", flat=True)), BULK_ROWS):
        started = time.monotonic()
        yield study.games.filter(pk__in=ids)
        time.sleep(time.monotonic() - started)
