"""Rows of an older archive, as today's tables have them."""

from survey.domain.archive.dumping import Row

# For each table of version 1 that has changed: its name then, and its fields' names then and now.
_FIRST_TABLES = {"trials": "assignments"}
_FIRST_FIELDS = {"games": {"drag": "played_on"}, "ratings": {"assignment": "trial"}}


def stored_name(table: str, version: int) -> str:
    return _FIRST_TABLES.get(table, table) if version == 1 else table


def upgraded_row(table: str, row: Row, version: int) -> Row:
    renamed = _FIRST_FIELDS.get(table, {}) if version == 1 else {}
    return {renamed.get(name, name): value for name, value in row.items()}
