"""Rows from a file, checked before they reach the database."""

import math
import re
from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _

from survey.domain.archive.dumping import Row
from survey.domain.archive.schema import Table
from survey.domain.errors import DomainError

USI_MOVE = re.compile(r"[1-9][a-i][1-9][a-i]\+?|[PLNSGBR]\*[1-9][a-i]")


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(text, str) for text in value)


def _is_wording(value: Any) -> bool:
    return isinstance(value, dict) and _is_texts(list(value.values()))


def _is_choice(value: Any) -> bool:
    return isinstance(value, dict) and "key" in value and _is_wording(value.get("label"))


# What pages rely on inside JSON fields, by the field's name.
SHAPES: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(["title", "information", "consent_text", "prompt"], _is_wording),
    **dict.fromkeys(["label", "definition", "examples"], _is_wording),
    "primary_contrast": lambda keys: _is_texts(keys) and len(keys) in (0, 2),
    "categories": _is_texts,
    "choices": lambda choices: all(map(_is_choice, choices)),
    "moves": lambda moves: _is_texts(moves) and all(map(USI_MOVE.fullmatch, moves)),
    "notation": lambda styles: isinstance(styles, dict) and all(map(_is_texts, styles.values())),
    "marked_moves": lambda moves: all(isinstance(move, int) for move in moves),
}


def checked_row(table: Table, row: Row, rows_in: Callable[[type[models.Model]], int]) -> Row:
    """The row with Python's types. A field that an older archive lacks takes its default."""
    if unknown := row.keys() - table.fields.keys():
        raise DomainError(_("This version knows no field “%s”.") % min(unknown))
    checked = {}
    for name, field in table.fields.items():
        try:
            checked[name] = _value(field, row[name] if name in row else field.get_default())
            if isinstance(field.related_model, type) and checked[name] is not None:
                _require(1 <= checked[name] <= rows_in(field.related_model))
        except (ValidationError, TypeError, ValueError, OverflowError):
            raise DomainError(
                _("The field “%(field)s” cannot be %(value).60r.")
                % {"field": name, "value": row.get(name)}
            ) from None
    return checked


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
