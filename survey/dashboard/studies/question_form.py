"""The form of one question."""

import re
import unicodedata
from typing import Any

from django import forms
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from survey.dashboard.forms import EditForm
from survey.dashboard.studies.design_fields import LANGUAGES, KeyField, WordingField
from survey.domain.study.wording import Wording
from survey.models import Question

LONGEST_KEY = 40


class QuestionForm(EditForm):
    use_required_attribute = False

    prompt = WordingField(rows=3, label=_("Question"))
    stage = forms.ChoiceField(label=_("When it is asked"), choices=Question.Stage.choices)
    kind = forms.ChoiceField(label=_("Kind of answer"), choices=Question.Kind.choices)
    key = KeyField(label=_("Key"), help_text=_("Its name in exports, such as years_played."))
    choices = WordingField(
        rows=5,
        label=_("Options"),
        required=False,
        help_text=_(
            "One to a line, in the same order in both languages. For a scale, its two ends or all "
            "five points, from 1 to 5."
        ),
    )
    required = forms.BooleanField(label=_("An answer is required"), required=False)

    def __init__(self, question: Question, **options: Any) -> None:
        super().__init__(**options)
        self.question = question
        self.initial = {name: getattr(question, name) for name in self.edited}
        labels = [choice["label"] for choice in question.choices if choice["label"]]
        self.initial["choices"] = {
            code: "\n".join(label.get(code, "") for label in labels).strip() for code in LANGUAGES
        }

    def clean_choices(self) -> Wording:
        if len({len(lines) for lines in _lines(self.cleaned_data["choices"]).values()}) > 1:
            raise forms.ValidationError(_("The languages have different numbers of options."))
        return self.cleaned_data["choices"]

    def edited_question(self) -> Question:
        changes = self.changes() if self.question.pk else self.cleaned_data
        for name, value in changes.items():
            setattr(self.question, name, _choices(value) if name == "choices" else value)
        return self.question


def option_key(label: str) -> str:
    """Signs and points are kept where there is a number, since “-1” is not 1, nor “1.5” 15."""
    text = unicodedata.normalize("NFKC", label).replace("−", "-").lower()
    key = re.sub(r"[\s;]+", "-", text) if re.search(r"\d", text) else slugify(text)
    return key if len(key) <= LONGEST_KEY else re.sub(r"-[^-]*$", "", key[: LONGEST_KEY + 1])


def _lines(wording: Wording) -> dict[str, list[str]]:
    return {
        code: [line.strip() for line in text.split("\n") if line.strip()]
        for code, text in wording.items()
        if text
    }


def _choices(wording: Wording) -> list[dict[str, Any]]:
    lines = _lines(wording)
    labels = [dict(zip(lines, texts, strict=True)) for texts in zip(*lines.values(), strict=True)]
    keys = [option_key(label.get("en", "")) for label in labels]
    if not all(keys) or len(set(keys)) < len(keys):
        keys = [f"option-{number}" for number in range(1, len(labels) + 1)]
    return [{"key": key, "label": label} for key, label in zip(keys, labels, strict=True)]
