"""The part of the blinding check that needs a search, and so a job."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from engine.rules.record import Record
from survey.domain import jobs
from survey.domain.errors import ConflictError
from survey.domain.games.selection import judged_games
from survey.domain.games.storing import game_batches, to_record
from survey.domain.jobs.running import open_threads
from survey.models import Game, Job, Study


def unmeasured_games(study: Study, spares: bool) -> QuerySet[Game]:
    """The judged games, and with `spares` all those from which matched games could be drawn."""
    games = judged_games(study)
    if spares:
        games |= study.games.exclude(condition=None).exclude(player="")
    return games.filter(losses__isnull=True)


def measuring(study: Study) -> Job | None:
    return study.jobs.filter(kind=Job.Kind.STRENGTH, state__in=Job.ACTIVE).first()


def start_measuring(study: Study, spares: bool = False) -> Job:
    if measuring(study):
        raise ConflictError(_("Strength is being measured already."))
    count = unmeasured_games(study, spares).count()
    if not count:
        raise ConflictError(_("Every game has been measured."))
    return jobs.submit(study, Job.Kind.STRENGTH, "", total=count, spares=spares)


def measure(run: jobs.Run) -> None:
    job = run.job
    waiting = unmeasured_games(job.study, job.parameters["spares"])
    job.total = job.done + waiting.count()
    with open_threads() as threads:
        for game, figures in _measured(waiting, threads):
            with run.checkpoint():
                game.update(**figures)
                job.done += 1


def measure_games(
    games: QuerySet[Game], threads: Executor, on_game: Callable[[], None] = lambda: None
) -> None:
    """Measure those that have not been, as a step of another job."""
    for game, figures in _measured(games.filter(losses__isnull=True), threads):
        game.update(**figures)
        on_game()


def _measured(
    games: QuerySet[Game], threads: Executor
) -> Iterator[tuple[QuerySet[Game], dict[str, Any]]]:
    """As a query, which writes nothing if the game has been deleted meanwhile."""
    for batch in game_batches(games):
        for game, figures in zip(batch, threads.map(_search, map(to_record, batch)), strict=True):
            yield Game.objects.filter(pk=game.pk), figures


def _search(record: Record) -> dict[str, Any]:
    from engine.arena.loss import move_losses
    from engine.players.resignation import ending_of

    lost = ending_of(record)
    return {"losses": move_losses(record), "played_on": lost.played_on if lost else None}
