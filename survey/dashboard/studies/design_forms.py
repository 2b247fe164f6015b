"""The forms of a study's design."""

from itertools import combinations, zip_longest
from typing import Any

from django import forms
from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from survey.domain.study.design import Edit
from survey.domain.study.wording import Wording
from survey.domain.trials.text import MAX_TEXT, storable
from survey.models import Question, Study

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


class DesignForm(forms.Form):
    """Its fields bear the names of the study's."""

    use_required_attribute = False

    def __init__(self, study: Study, **options: Any) -> None:
        super().__init__(**options)
        self.initial = {name: getattr(study, name) for name in self.fields}


class ProcedureForm(DesignForm):
    judged_side = forms.ChoiceField(label=_("The side being judged"), choices=Study.Side.choices)
    subset_size = forms.IntegerField(
        label=_("Games of each condition for one participant"),
        required=False,
        min_value=1,
        max_value=1000,
        help_text=_(
            "Leave empty for all of them. With a number, each participant gets a balanced subset, "
            "so that every game is rated about equally often."
        ),
    )


class WordingForm(DesignForm):
    title = WordingField(label=_("Title"))
    information = WordingField(rows=14, label=_("Information sheet"))
    consent_text = WordingField(rows=3, label=_("Statement of consent"))
    contact = TextField(
        label=_("Contact"),
        required=False,
        max_length=1000,
        help_text=_("Whom participants may ask about the study."),
        widget=forms.Textarea({"rows": 2}),
    )
    ethics_approval = TextField(
        label=_("Ethics approval"),
        required=False,
        max_length=1000,
        help_text=_("The committee and its reference number."),
        widget=forms.Textarea({"rows": 2}),
    )
    debrief = forms.ChoiceField(
        label=_("When participants may see the truth and their score"),
        choices=Study.Debrief.choices,
        help_text=_("Players talk to each other, so it is safest to wait."),
        widget=forms.RadioSelect,
    )


class AnalysisForm(DesignForm):
    primary_contrast = forms.ChoiceField(
        label=_("Primary contrast"),
        required=False,
        help_text=_("The one comparison that the study is meant to decide."),
    )
    equivalence_margin = forms.FloatField(
        label=_("Equivalence margin"),
        min_value=0.05,
        max_value=4,
        help_text=_(
            "In points of the five-point scale. An engine is equivalent to the human games "
            "if its 90 per cent interval lies within this distance of them."
        ),
    )
    remembered_rule = forms.ChoiceField(
        label=_("When a participant remembers a human game"),
        choices=Study.RememberedRule.choices,
        widget=forms.RadioSelect,
    )
    rush_seconds = forms.IntegerField(
        label=_("Fewest seconds for a careful rating"),
        min_value=0,
        max_value=3600,
        help_text=_("A participant who spends less on most games is flagged, but not excluded."),
    )
    exclusion_rules = TextField(
        label=_("Rules for excluding participants"),
        required=False,
        max_length=MAX_TEXT,
        help_text=_("In your own words. State them now, before you have seen any answers."),
        widget=forms.Textarea({"rows": 4}),
    )

    def __init__(self, study: Study, **options: Any) -> None:
        super().__init__(study, **options)
        pairs = [
            study.primary_contrast if set(pair) == set(study.primary_contrast) else pair
            for pair in combinations(study.conditions.values_list("key", flat=True), 2)
        ]
        field = self.fields["primary_contrast"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", "—"), *((" ".join(pair), " − ".join(pair)) for pair in pairs)]
        self.initial["primary_contrast"] = " ".join(study.primary_contrast)

    def clean_primary_contrast(self) -> list[str]:
        return self.cleaned_data["primary_contrast"].split()


class RowForm(forms.Form):
    """One line of a table of conditions or groups. Its other fields are the model's."""

    old_key = forms.CharField(required=False, widget=forms.HiddenInput)
    key = KeyField(label=_("Key"))

    def edit(self) -> Edit:
        fields = dict(self.cleaned_data)
        old_key, key = fields.pop("old_key", ""), fields.pop("key", "")
        return Edit(old_key, "") if fields.pop("DELETE", False) else Edit(old_key, key, fields)


class ConditionForm(RowForm):
    planned_games = forms.IntegerField(
        label=_("Planned games"), initial=5, min_value=1, max_value=1000
    )


class GroupForm(RowForm):
    label = WordingField(label=_("Name shown to participants"))
    planned_raters = forms.IntegerField(
        label=_("Planned raters"), initial=5, min_value=0, max_value=10_000
    )


ConditionFormSet = forms.formset_factory(ConditionForm, can_delete=True, can_delete_extra=False)
GroupFormSet = forms.formset_factory(GroupForm, can_delete=True, can_delete_extra=False)


class QuestionForm(forms.Form):
    use_required_attribute = False

    prompt = WordingField(rows=3, label=_("Question"))
    stage = forms.ChoiceField(label=_("When it is asked"), choices=Question.Stage.choices)
    kind = forms.ChoiceField(label=_("Kind of answer"), choices=Question.Kind.choices)
    key = KeyField(label=_("Key"), help_text=_("Its name in exports, such as years_played."))
    choices = WordingField(
        rows=5,
        label=_("Options"),
        required=False,
        help_text=_("One to a line, in the same order in both languages."),
    )
    required = forms.BooleanField(label=_("An answer is required"), required=False)

    def __init__(self, question: Question, **options: Any) -> None:
        super().__init__(**options)
        self.initial = {name: getattr(question, name) for name in self.fields}
        self.initial["choices"] = {
            code: "\n".join(choice["label"].get(code, "") for choice in question.choices).strip()
            for code in LANGUAGES
        }

    def clean_choices(self) -> list[dict[str, Any]]:
        lines = {
            code: [line.strip() for line in text.split("\n") if line.strip()]
            for code, text in self.cleaned_data["choices"].items()
            if text
        }
        if len({len(each) for each in lines.values()}) > 1:
            raise forms.ValidationError(_("The languages have different numbers of options."))
        labels = [
            dict(zip(lines, texts, strict=True)) for texts in zip(*lines.values(), strict=True)
        ]
        keys = [slugify(label.get("en", ""))[:40] for label in labels]
        if not all(keys) or len(set(keys)) < len(keys):
            keys = [f"option-{number}" for number in range(1, len(labels) + 1)]
        return [{"key": key, "label": label} for key, label in zip(keys, labels, strict=True)]
