"""What `serve` deletes even when no visitor comes."""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing

from django.core.management import call_command
from django.db import Error, connection

from survey import limits
from survey.domain.archive.building import delete_unfinished
from survey.domain.study.erasure import scrub
from survey.site import scratch

logger = logging.getLogger(__name__)


def leftovers() -> None:
    """What a killed process left, and what an erasure did."""
    _each(scratch.sweep, delete_unfinished, scrub)


def expired() -> None:
    _each(limits.forget_expired, lambda: call_command("clearsessions"))


def _each(*chores: Callable[[], object]) -> None:
    for chore in chores:
        try:
            with closing(connection):
                chore()
        except (Error, sqlite3.Error, OSError) as error:
            logger.warning("Tidying up failed, and will be tried again: %s", error)
