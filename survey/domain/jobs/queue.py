"""Asking for jobs, cancelling them, and picking up those whose worker died."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from survey.domain.errors import ConflictError
from survey.domain.jobs.running import discard_inputs
from survey.models import Job, Study

ABANDONED_AFTER = timedelta(seconds=20)
# A job that kills its worker, say by filling the memory, must not do so for ever.
MOST_ATTEMPTS = 5


def submit(
    study: Study, kind: Job.Kind, subject: str, total: int | None = None, **parameters: Any
) -> Job:
    return study.jobs.create(
        kind=kind,
        subject=subject,
        total=total,
        parameters=parameters,
        language=translation.get_language() or "en",
        heartbeat_at=timezone.now(),
    )


def cancel(job: Job) -> None:
    """Stop the job. What it has stored so far stays."""
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
    if not active.update(state=Job.State.CANCELLED, finished_at=timezone.now()):
        raise ConflictError(_("The job had already ended."))
    discard_inputs(job)


def can_resume(job: Job) -> bool:
    stopped = job.state in (Job.State.FAILED, Job.State.CANCELLED)
    return stopped and "inputs" not in job.parameters


def resume(job: Job) -> None:
    """Go on with a job that failed or was cancelled."""
    if not can_resume(job) or not _requeue(job):
        raise ConflictError(_("This job cannot be resumed."))


def changing_games(study: Study) -> bool:
    """Whether a job may still add games to the study."""
    kinds = (Job.Kind.IMPORT, Job.Kind.GENERATE, Job.Kind.BUILD)
    return study.jobs.filter(kind__in=kinds, state__in=Job.ACTIVE).exists()


def recover_abandoned() -> None:
    """Queue again every running job whose worker has fallen silent. For a worker that is idle."""
    for job in _silent().filter(state=Job.State.RUNNING):
        if job.attempt < MOST_ATTEMPTS:
            _requeue(job)
            continue
        with translation.override(job.language):
            error = _("The worker stopped %d times during this job. It may be out of memory.")
        if _unchanged(job).update(
            state=Job.State.FAILED, error=error % job.attempt, finished_at=timezone.now()
        ):
            discard_inputs(job)


def worker_seems_absent() -> bool:
    active = Job.objects.filter(state__in=Job.ACTIVE)
    return 0 < active.count() == _silent().count()


def _silent() -> QuerySet[Job]:
    since = timezone.now() - ABANDONED_AFTER
    return Job.objects.filter(state__in=Job.ACTIVE, heartbeat_at__lt=since)


def _unchanged(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=job.state, heartbeat_at=job.heartbeat_at)


def _requeue(job: Job) -> bool:
    requeued = _unchanged(job).update(
        state=Job.State.QUEUED, heartbeat_at=timezone.now(), error="", finished_at=None
    )
    return bool(requeued)
