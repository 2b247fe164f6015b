"""Measuring how like the people in a study's human games a player is."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from engine.players import parse_player
from survey.domain import jobs
from survey.domain.errors import DomainError
from survey.domain.games.players import Offer
from survey.domain.games.selection import human_games
from survey.domain.games.storing import read_games
from survey.domain.jobs.running import open_threads
from survey.models import Job, Study

# Far more than the positions tried, and few enough to hold in memory.
MOST_GAMES = 10_000


def likeness_jobs(study: Study) -> QuerySet[Job]:
    return study.jobs.filter(kind=Job.Kind.LIKENESS)


def start_likeness(study: Study, player: Offer, positions: int, games: int, seed: int) -> Job:
    if not human_games(study).exists():
        raise DomainError(_("The study has no human games yet. Add some first."))
    # Weights trained here have seen most of these people's moves.
    people = "unseen" if player.trained_here else "all"
    options = {"people": people, "positions": positions, "games": games, "seed": seed}
    return jobs.submit(study, Job.Kind.LIKENESS, player.name, player=player.text, settings=options)


def measure(run: jobs.Run) -> None:
    from engine.arena.likeness.report import measure_likeness
    from engine.arena.likeness.settings import LikenessSettings
    from engine.arena.runner import Arena

    job = run.job
    records = list(read_games(human_games(job.study).order_by("fingerprint")[:MOST_GAMES]))
    sides = (side for record in records for side in (record.black, record.white))
    programs = {side.name for side in sides if side.program}
    settings = LikenessSettings(programs=tuple(sorted(programs)), **job.parameters["settings"])
    player = parse_player(job.parameters["player"])
    with open_threads() as threads:
        job.result = measure_likeness(Arena(threads), [player], records, settings, run.report)
