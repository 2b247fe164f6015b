"""The time by which live games go. It passes only while the host runs, so an outage is free."""

import time
from typing import NamedTuple

from django.db import connection
from django.db.models.functions import Least

from survey.models import Pulse

BEAT_SECONDS = 0.5
# After a longer silence, time is taken to have stopped at the last beat.
SILENCE_SECONDS = 3


class Moment(NamedTuple):
    seconds: float
    # How long time has stood still; 0 while it runs.
    outage: float

    @property
    def running(self) -> bool:
        return not self.outage


def now() -> Moment:
    return _at(time.time())


def beat() -> None:
    wall = time.time()
    reading = {"seconds": _at(wall).seconds, "at": wall}
    if not Pulse.objects.update(**reading):
        Pulse.objects.create(pk=1, **reading)


def stop() -> None:
    """For a host that starts: the time since its last beat was an outage, however short."""
    Pulse.objects.update(at=Least("at", time.time() - SILENCE_SECONDS))


def _at(wall: float) -> Moment:
    # Every poll asks, and the ORM would take ten times as long.
    with connection.cursor() as cursor:
        cursor.execute("SELECT seconds, at FROM survey_pulse")
        seconds, at = cursor.fetchone() or (0.0, 0.0)
    if (silence := abs(wall - at)) >= SILENCE_SECONDS:
        return Moment(seconds, outage=silence)
    return Moment(seconds + wall - at, outage=0)
