"""Learning weights from the games that were uploaded to a study."""

import secrets
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from survey.domain import jobs
from survey.domain.errors import DomainError
from survey.domain.games.storing import read_games
from survey.models import Game, Job, Study


def training_games(study: Study) -> QuerySet[Game]:
    """Not those being rated: an engine must not have learned the games it is compared with."""
    return study.games.filter(generated=False).exclude(role=Game.Role.RATED)


def start_training(study: Study, name: str, rating: tuple[int, int] | None) -> Job:
    if not training_games(study).exists():
        raise DomainError(_("The pool has no uploaded games to learn from. Add some first."))
    file = f"{secrets.token_hex(8)}.npz"
    return jobs.submit(study, Job.Kind.TRAIN, name, rating=rating, file=file)


def train_weights(run: jobs.Run) -> None:
    from engine.learning.train import TrainingSettings, train

    job = run.job
    band = job.parameters["rating"]
    path = weights_path(job)
    path.parent.mkdir(exist_ok=True)
    weights = train(
        read_games(training_games(job.study)),
        path,
        settings=TrainingSettings(rating=band and tuple(band)),
        on_progress=run.report,
    )
    job.result = {"sha256": weights.sha256, "metadata": weights.metadata}


def trained_weights(researcher: User) -> QuerySet[Job]:
    """From all of the researcher's studies, so that a clone can use them too."""
    return Job.objects.filter(study__owners=researcher, kind=Job.Kind.TRAIN, state=Job.State.DONE)


def weights_folder() -> Path:
    return settings.HOME / "weights"


def weights_path(job: Job) -> Path:
    return weights_folder() / job.parameters["file"]
