"""The process that runs jobs, one at a time, giving way to the site."""

import logging
import os
import sys
import time
from typing import NoReturn

from django.db import OperationalError, close_old_connections
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from survey.domain.jobs.queue import recover_abandoned

IDLE_SECONDS = 0.5
NICENESS = 10
BELOW_NORMAL_PRIORITY_CLASS = 0x4000

logger = logging.getLogger(__name__)


def work_for_ever() -> NoReturn:
    _lower_priority()
    while True:
        try:
            run_waiting_jobs()
        except OperationalError as error:
            logger.warning("The worker cannot use the database, and will try again: %s", error)
        close_old_connections()
        time.sleep(IDLE_SECONDS)


def run_waiting_jobs() -> None:
    """Run jobs until none is left, those of a killed worker included."""
    _empty_the_queue()
    recover_abandoned()
    _empty_the_queue()


def _empty_the_queue() -> None:
    # Looking first spares SQLite's write lock, which the library takes even for an empty queue.
    if not DBTaskResult.objects.ready().exists():
        return
    Worker(
        queue_names=["*"],
        excluded_queue_names=[],
        interval=0,
        batch=True,
        backend_name="default",
        startup_delay=False,
        max_tasks=None,
        worker_id=str(os.getpid()),
    ).run()
    # The Job row is the history; the queue's own row has served its purpose.
    DBTaskResult.objects.successful().delete()


def _lower_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        process = ctypes.c_void_p(kernel.GetCurrentProcess())
        kernel.SetPriorityClass(process, BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)
