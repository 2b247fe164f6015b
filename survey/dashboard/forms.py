"""Forms that change only what their user changed, and never what they did not show."""

import hashlib
import json
from copy import copy
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.translation import gettext as _

SHOWN = "shown"


class EditForm(forms.Form):
    """Its `initial` is what is stored now, and a hidden field remembers what the page showed.

    Save only `changes()`. A field that somebody else has changed as well is refused once, with
    their value beside what was typed. Validate and save under one lock.
    """

    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    @property
    def edited(self) -> list[str]:
        return [name for name in self.fields if name != SHOWN]

    def altered(self) -> list[str]:
        """The valid fields that this user did not leave as they were shown."""
        typed, shown = self.cleaned_data, self._shown()
        return [name for name in shown if name in typed and _digest(typed[name]) != shown[name]]

    def changes(self) -> dict[str, Any]:
        """The values that this user altered, and that are not stored already."""
        typed = {name: self.cleaned_data[name] for name in self.altered()}
        return {name: each for name, each in typed.items() if _digest(each) != self._stored(name)}

    def clean(self) -> dict[str, Any] | None:
        shown = self._shown()
        for name in self.changes():
            if shown[name] != self._stored(name):
                self.add_error(name, self._conflict(name))
                shown[name] = self._stored(name)
                self.resend(SHOWN, " ".join(map(":".join, shown.items())))
        self.cleaned_data.pop(SHOWN, None)
        return super().clean()

    def resend(self, name: str, value: str) -> None:
        """Have the refused page carry another value in a hidden field."""
        self.data = copy(self.data)
        self.data[self.add_prefix(name)] = value  # type: ignore[index]

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == SHOWN:
            return " ".join(f"{name}:{self._stored(name)}" for name in self.edited)
        return super().get_initial_for_field(field, field_name)

    def _stored(self, name: str) -> str:
        return _digest(self[name].initial)

    def _shown(self) -> dict[str, str]:
        sent = dict(pair.partition(":")[::2] for pair in (self[SHOWN].data or "").split())
        return {name: sent.get(name) or self._stored(name) for name in self.edited}

    def _conflict(self, name: str) -> str:
        return format_html(
            '{} <q class="user-text">{}</q>',
            _("Someone changed this while the page was open. Save again to replace their version:"),
            _in_words(self[name].initial, dict(getattr(self.fields[name], "choices", ()))) or "—",
        )


def _digest(value: Any) -> str:
    """The same for all ways to write nothing, since a form and a table differ in that."""
    if isinstance(value, dict):
        value = {key: each for key, each in value.items() if each}
    if value is False or value in forms.Field.empty_values:
        value = None
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def _in_words(value: Any, labels: dict[Any, Any]) -> str:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return " / ".join(filter(None, (_in_words(part, labels) for part in parts)))
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    return "" if value is None else str(labels.get(value, value))
