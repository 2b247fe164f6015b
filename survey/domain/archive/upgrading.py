"""An older archive's rows, as today's tables have them."""

from django.db.models import TextField, Value
from django.db.models.functions import Concat

from survey.domain.archive.dumping import Row
from survey.domain.games.upgrading import complete_old_study
from survey.domain.people.letters import give_missing_letters
from survey.models import Study

# What version 1 called the tables of today, and what became of its fields.
_FIRST_TABLES = {"trials": "assignments"}
_FIRST_FIELDS: dict[str, dict[str, str | None]] = {
    "games": {"drag": "played_on", "bot_suspected": None},
    "ratings": {"assignment": "trial"},
}


def stored_name(table: str, version: int) -> str:
    return _FIRST_TABLES.get(table, table) if version == 1 else table


def upgraded_row(table: str, row: Row, version: int) -> Row:
    renamed = _FIRST_FIELDS.get(table, {}) if version == 1 else {}
    return {now: value for then, value in row.items() if (now := renamed.get(then, then))}


def complete(study: Study, version: int) -> None:
    """Work out what that version did not store."""
    if version == 1:
        complete_old_study(study)
        give_missing_letters(study)
        # A mimic that names no model means the newest, and then there was only the first.
        for rows in (study.conditions, study.games):
            unnamed = rows.filter(player__startswith="mimic:").exclude(player__contains="model=")
            unnamed.update(
                player=Concat("player", Value(",model=mimic-1"), output_field=TextField())
            )
