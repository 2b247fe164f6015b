"""The part of the blinding check that needs a search, and so a job."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from engine.rules.record import Record
from survey.domain import jobs
from survey.domain.errors import ConflictError
from survey.domain.games.storing import game_batches, to_record
from survey.domain.jobs.running import open_threads
from survey.models import HUMAN, Game, Job, Study


def unmeasured_games(study: Study, spares: bool) -> QuerySet[Game]:
    """The rated games, and with `spares` all those from which matched games could be drawn."""
    wanted = Q(role=Game.Role.RATED)
    if spares:
        wanted |= Q(condition__isnull=False) & ~Q(condition__key=HUMAN)
    return study.games.filter(wanted, losses__isnull=True)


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
        for games in game_batches(waiting):
            searched = threads.map(_search, map(to_record, games))
            for game, (losses, played_on) in zip(games, searched, strict=True):
                with run.checkpoint():
                    Game.objects.filter(pk=game.pk).update(losses=losses, played_on=played_on)
                    job.done += 1


def _search(record: Record) -> tuple[list[int], int | None]:
    from engine.arena.loss import move_losses
    from engine.players.resignation import ending_of

    lost = ending_of(record)
    return move_losses(record), lost.played_on if lost else None
