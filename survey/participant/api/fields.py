"""Fields that take only their own JSON type: `true` is no score, and `"no"` is no boolean."""

import math
from typing import Any

from django.utils.translation import gettext_lazy as _
from rest_framework import serializers


class Integer(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, bool | str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool | str) or not math.isfinite(super().to_internal_value(data)):
            self.fail("invalid")
        return float(data)


class Boolean(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


class Text(serializers.CharField):
    """Any string, untouched: the domain decides how text is stored."""

    default_error_messages = {"invalid": _("The answer must be text.")}

    def run_validation(self, data: Any = serializers.empty) -> Any:
        is_empty, value = self.validate_empty_values(data)
        if not (is_empty or isinstance(value, str)):
            self.fail("invalid")
        return value
