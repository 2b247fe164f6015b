"""Background jobs: queued by a request, run by `manage.py worker`."""

from survey.domain.jobs.queue import cancel, changing_games, resume, submit
from survey.domain.jobs.running import Run, run_here

__all__ = ["Run", "cancel", "changing_games", "resume", "run_here", "submit"]
