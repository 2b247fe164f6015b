"""Numbers for games and participants. One that was given is never given again."""

from django.db.models import Max, QuerySet

from survey.domain.study.lock import lock_study
from survey.models import Study


def take_game_numbers(study: Study, count: int) -> range:
    return _take(study, "last_game_number", study.games.all(), count)


def take_participant_numbers(study: Study, count: int) -> range:
    return _take(study, "last_participant_number", study.participants.all(), count)


def _take(study: Study, counter: str, rows: QuerySet, count: int) -> range:
    given = getattr(lock_study(study), counter)
    # Rows that came from an archive may be ahead of the counter.
    last = max(given, rows.aggregate(last=Max("number"))["last"] or 0)
    setattr(study, counter, last + count)
    study.save(update_fields=[counter])
    return range(last + 1, last + count + 1)
