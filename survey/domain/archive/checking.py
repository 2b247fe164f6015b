"""Rows from a file, checked before they reach the database."""

import math
from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _

from survey.domain.archive.coherence import FROM_THE_MOVES, replayed
from survey.domain.archive.dumping import Row
from survey.domain.archive.schema import Table
from survey.domain.errors import DomainError
from survey.models import Game, Study


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(text, str) for text in value)


def _is_wording(value: Any) -> bool:
    return isinstance(value, dict) and _is_texts(list(value.values()))


def _is_choice(value: Any) -> bool:
    return _is_wording(value["label"]) and isinstance(value["key"], str)


def _is_whole_numbers(value: Any) -> bool:
    return isinstance(value, list) and all(type(number) is int for number in value)


def _is_seconds(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and 0 <= value < math.inf)


def _is_blinding_record(record: Any) -> bool:
    rows, findings = record["rows"], record["findings"]
    cells = [cell for row in rows for cell in row["cells"]]
    wordings = [row["label"] for row in rows] + [cell["text"] for cell in cells]
    wordings += [finding[part] for finding in findings for part in ("warning", "evidence")]
    return (
        all(map(_is_wording, wordings))
        and all(_is_texts(each["conditions"]) for each in (record, *findings))
        and all(isinstance(cell["flagged"], bool) for cell in cells)
    )


# What pages rely on inside JSON fields, by the field's name.
SHAPES: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(["title", "information", "consent_text", "prompt"], _is_wording),
    **dict.fromkeys(["label", "definition", "examples"], _is_wording),
    **dict.fromkeys(["categories", "offered", "moves"], _is_texts),
    **dict.fromkeys(["marked_moves", "losses"], _is_whole_numbers),
    **dict.fromkeys(["letters_given", "scales"], lambda by: _is_whole_numbers([*by.values()])),
    "primary_contrast": lambda keys: _is_texts(keys) and len(keys) in (0, 2),
    "applied_exclusions": lambda keys: set(keys) <= set(Study.Exclusion.values),
    "choices": lambda choices: all(map(_is_choice, choices)),
    "times": lambda times: all(map(_is_seconds, times)),
    "blinding_at_opening": _is_blinding_record,
    "quiz_answers": lambda answers: isinstance(answers, dict),
}


def checked_row(table: Table, row: Row, rows_in: Callable[[type[models.Model]], int]) -> Row:
    """The row with Python's types. A field that an older archive lacks takes its default."""
    if unknown := row.keys() - table.fields.keys():
        raise DomainError(_("This version knows no field “%s”.") % min(unknown)[:60])
    checked = {}
    for name, field in table.fields.items():
        if table.model is Game and name in FROM_THE_MOVES:
            continue
        try:
            checked[name] = _value(field, row[name] if name in row else field.get_default())
            if isinstance(field.related_model, type) and checked[name] is not None:
                _require(1 <= checked[name] <= rows_in(field.related_model))
        except (ValidationError, KeyError, TypeError, ValueError, OverflowError):
            raise DomainError(
                _("The field “%(field)s” cannot be %(value).60r.")
                % {"field": name, "value": row.get(name)}
            ) from None
    return replayed(checked) if table.model is Game else checked


def _value(field: models.Field, value: Any) -> Any:
    if value is None:
        _require(field.null)
        return None
    if isinstance(field, models.JSONField):
        if field.default in (dict, list):
            _require(isinstance(value, field.default))
        _require(field.name not in SHAPES or SHAPES[field.name](value))
        return value
    value = field.to_python(value)
    _require(not isinstance(value, float) or math.isfinite(value))
    if value != "":
        _require(not field.choices or value in dict(field.flatchoices))
        field.run_validators(value)
    return value


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError
