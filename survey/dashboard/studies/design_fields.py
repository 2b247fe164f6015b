"""Form fields for keys, and for wording in every language."""

from itertools import zip_longest
from typing import Any

from django import forms
from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from survey.domain.study.wording import Wording
from survey.domain.trials.text import MAX_TEXT, storable

LANGUAGES = dict(settings.LANGUAGES)


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return storable(super().to_python(value) or "").replace("\r\n", "\n")


class KeyField(forms.SlugField):
    """In lower case, since spreadsheets and their readers do not tell cases apart."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=50, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").lower()


class WordingWidget(forms.MultiWidget):
    def __init__(self, rows: int) -> None:
        widgets: dict[str, forms.Widget | type[forms.Widget]] = {}
        for code in LANGUAGES:
            attrs = {"lang": code}
            widgets[code] = (
                forms.Textarea(attrs | {"rows": rows}) if rows > 1 else forms.TextInput(attrs)
            )
        super().__init__(widgets)

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        texts = value if isinstance(value, list) else self.decompress(value)
        boxes = [
            (code, LANGUAGES[code], widget.render(f"{name}_{code}", text, renderer=renderer))
            for code, widget, text in zip(LANGUAGES, self.widgets, texts, strict=True)
        ]
        labels = format_html_join("", '<label><span lang="{}">{}</span>{}</label>', boxes)
        return format_html('<div class="wording">{}</div>', labels)

    def decompress(self, value: Wording | None) -> list[str]:
        return [(value or {}).get(code, "") for code in LANGUAGES]


class WordingField(forms.MultiValueField):
    """A text in every language, of which one is enough."""

    def __init__(self, rows: int = 1, **options: Any) -> None:
        fields = [TextField(required=False, max_length=2 * MAX_TEXT) for _code in LANGUAGES]
        super().__init__(fields, require_all_fields=False, widget=WordingWidget(rows), **options)

    def compress(self, data_list: list[str]) -> Wording:
        wording = dict(zip_longest(LANGUAGES, data_list, fillvalue=""))
        if self.required and not any(wording.values()):
            raise forms.ValidationError(self.error_messages["required"])
        return wording
