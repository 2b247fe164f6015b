"""Time spent on a game, and how far it was replayed.

Each visit to the page reports its own running total, so a report that arrives twice, or late,
adds nothing.
"""

from dataclasses import dataclass
from typing import TypedDict

from django.db import transaction
from django.utils import timezone

from survey.domain.trials.access import check_admitted, lock
from survey.domain.trials.errors import AlreadyAnsweredError
from survey.domain.trials.order import check_reached
from survey.models import Participant

MAX_VISITS = 500


@dataclass(frozen=True)
class Activity:
    visit: str = ""
    active_seconds: float | None = None
    furthest_move: int | None = None


class Tally(TypedDict):
    seconds: dict[str, float]
    furthest_move: int | None


@transaction.atomic
def record_activity(participant: Participant, position: int, activity: Activity) -> None:
    lock(participant)
    check_admitted(participant)
    check_reached(participant, position)
    if position <= participant.rated_count:
        raise AlreadyAnsweredError
    participant.activity = _merged(participant.activity, activity)
    participant.last_active_at = timezone.now()
    participant.save(update_fields=["activity", "last_active_at"])


def total_activity(
    participant: Participant, last: Activity | None = None
) -> tuple[float | None, int | None]:
    """Seconds over all visits to the current game, and the furthest move; None if unreported."""
    tally = _merged(participant.activity, last or Activity())
    seconds = round(sum(tally["seconds"].values()), 1) if tally["seconds"] else None
    return seconds, tally["furthest_move"]


def _merged(stored: Tally | None, activity: Activity) -> Tally:
    seconds = dict(stored["seconds"]) if stored else {}
    if activity.active_seconds is not None and len(seconds) < MAX_VISITS:
        seconds[activity.visit] = max(seconds.get(activity.visit, 0), activity.active_seconds)
    moves = (stored["furthest_move"] if stored else None, activity.furthest_move)
    furthest = max((move for move in moves if move is not None), default=None)
    return {"seconds": seconds, "furthest_move": furthest}
