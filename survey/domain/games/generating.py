"""Self-play games for a condition."""

import os
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils.translation import gettext as _

from engine.players.spec import parse_player
from engine.rules.record import Contestant, Record
from survey.domain import jobs
from survey.domain.errors import DomainError
from survey.domain.games import selection, storing
from survey.domain.games.players import Offer
from survey.domain.games.training import weights_folder
from survey.domain.jobs.running import open_threads
from survey.domain.study.lock import check_draft, lock_draft
from survey.models import HUMAN, Condition, Job, Study

if TYPE_CHECKING:
    from engine.players.conventions import Conventions

MOST_GAMES = 1000
# More would slow the fit down without changing it.
MOST_GAMES_TO_FIT = 200


@transaction.atomic
def start_generating(
    study: Study, player: Offer, key: str, count: int, seed: int, fit_resignation: bool = False
) -> Job:
    """Queue games for the condition `key`, which is added to the design if it is new."""
    locked = lock_draft(study)
    if key.lower() == HUMAN:
        raise DomainError(_("A generated game cannot be a human game."))
    if fit_resignation and not selection.human_games(study).exists():
        raise DomainError(_("The study has no human games yet. Add some first."))
    conditions = list(locked.conditions.all())
    if all(condition.key != key for condition in conditions):
        like = conditions[-1] if conditions else Condition()
        locked.conditions.create(key=key, order=like.order + 1, planned_games=like.planned_games)
    return jobs.submit(
        study,
        Job.Kind.GENERATE,
        f"{player.name} → {key}",
        total=count,
        player=player.text,
        name=player.name,
        condition=key,
        seed=seed,
        fit_resignation=fit_resignation,
    )


def generate(run: jobs.Run) -> None:
    """Game N of a seed is always the same game, so a second attempt goes on from the next."""
    from engine.arena.selfplay import selfplay_game

    job = run.job
    check_draft(job.study)
    condition = storing.condition_of(job.study, job.parameters["condition"])
    spec = parse_player(job.parameters["player"])
    play = partial(selfplay_game, spec, job.parameters["seed"], conventions=_conventions(run))
    with open_threads() as threads:
        for record in threads.map(play, range(job.done + 1, (job.total or 0) + 1)):
            game = storing.build_game(_renamed(record, job.parameters["name"]), condition)
            with run.checkpoint():
                storing.count_stored(job.result, storing.insert_games(job.study, [game]))
                job.done += 1
    selection.fill_plan(condition, selection.added_by(job))


def _renamed(record: Record, name: str) -> Record:
    """Under the researcher's name for the player, and without the server's folders."""
    player = record.headers["PLAYER"].removeprefix(f"{weights_folder().absolute()}{os.sep}")
    headers = record.headers | {"PLAYER": player}
    return replace(record, black=Contestant(name), white=Contestant(name), headers=headers)


def _conventions(run: jobs.Run) -> "Conventions | None":
    from engine.players.conventions import Conventions
    from engine.players.resignation import ResignationRule, fit_resignation

    job = run.job
    if not job.parameters["fit_resignation"]:
        return None
    # Kept, so that every game of the job has one rule even if the human games change meanwhile.
    if "resignation" not in job.result:
        humans = selection.human_games(job.study).order_by("fingerprint")[:MOST_GAMES_TO_FIT]
        rule = fit_resignation([storing.to_record(game) for game in humans])
        with run.checkpoint():
            job.result["resignation"] = rule.to_json()
    return Conventions(resignation=ResignationRule.from_json(job.result["resignation"]))
