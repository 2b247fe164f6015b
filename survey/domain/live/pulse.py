"""The time by which live games go. It passes only while the host runs, so an outage is free."""

import time
from typing import NamedTuple

from django.db import connection

from survey.models import Pulse

BEAT_SECONDS = 0.5
# After a longer silence, time is taken to have stopped at the last beat.
SILENCE_SECONDS = 3


class Moment(NamedTuple):
    seconds: float
    running: bool


def now() -> Moment:
    return _at(time.time())


def beat() -> None:
    wall = time.time()
    reading = {"seconds": _at(wall).seconds, "at": wall}
    if not Pulse.objects.update(**reading):
        Pulse.objects.create(pk=1, **reading)


def stop() -> None:
    """For a host that starts: the time since its last beat was an outage, however short."""
    Pulse.objects.update(at=0)


def _at(wall: float) -> Moment:
    # Every poll asks, and the ORM would take ten times as long.
    with connection.cursor() as cursor:
        cursor.execute("SELECT seconds, at FROM survey_pulse")
        seconds, at = cursor.fetchone() or (0.0, 0.0)
    if abs(wall - at) > SILENCE_SECONDS:
        return Moment(seconds, running=False)
    return Moment(seconds + wall - at, running=True)
