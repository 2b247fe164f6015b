"""The forms that add, filter and choose games."""

from typing import Any

from django import forms
from django.core.files import File
from django.core.files.base import ContentFile
from django.utils.translation import gettext_lazy as _

from survey.dashboard.games.fields import (
    MOST_MOVES,
    MOST_RATING,
    StudyForm,
    seed_field,
    validated,
    whole_number,
)
from survey.dashboard.games.player_forms import PlayerForm
from survey.domain.errors import DomainError
from survey.domain.games.cutting import Cut
from survey.domain.games.filters import ENDINGS, NONE, GameFilter
from survey.domain.games.generating import MOST_GAMES
from survey.domain.games.selection import MOST_RATED
from survey.models import HUMAN, Condition, Game, Study


def condition_field(**options: Any) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(
        Condition.objects.none(), to_field_name="key", label=_("Condition"), **options
    )


class FilterForm(StudyForm):
    condition = forms.ChoiceField(label=_("Condition"), required=False)
    role = forms.ChoiceField(
        label=_("Use"), required=False, choices=[("", _("Any")), *Game.Role.choices]
    )
    search = forms.CharField(label=_("Player or file"), required=False, max_length=200)
    min_rating = whole_number(_("Lowest rating"), MOST_RATING, required=False)
    max_rating = whole_number(_("Highest rating"), MOST_RATING, required=False)
    min_length = whole_number(_("Fewest moves"), MOST_MOVES, required=False)
    max_length = whole_number(_("Most moves"), MOST_MOVES, required=False)
    endings = forms.MultipleChoiceField(
        label=_("How it ends"),
        required=False,
        choices=list(ENDINGS.items()),
        widget=forms.CheckboxSelectMultiple,
    )
    even = forms.BooleanField(label=_("Even games"), required=False)
    ordinary_opening = forms.BooleanField(label=_("Ordinary openings"), required=False)
    no_entering_king = forms.BooleanField(label=_("No entering king"), required=False)
    no_programs = forms.BooleanField(label=_("No programs"), required=False)

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(study, *args, auto_id="filter_%s", **kwargs)
        keys = study.conditions.values_list("key", "key")
        self.fields["condition"].choices = [("", _("Any")), *keys, (NONE, _("No condition"))]  # type: ignore[attr-defined]

    def clean(self) -> None:
        self.check_range("min_rating", "max_rating")
        self.check_range("min_length", "max_length")

    def criteria(self) -> GameFilter:
        if not self.is_valid():
            raise DomainError(_("The filter is not valid."))
        return GameFilter.from_json(self.cleaned_data)


class SampleForm(StudyForm):
    condition = condition_field(empty_label=None, initial=HUMAN)
    count = whole_number(_("Number of games"), MOST_RATED, 1, initial=5)
    per_player = whole_number(
        _("Most games of one player"), MOST_RATED, 1, required=False, initial=1
    )
    seed = seed_field()


class ChangeForm(StudyForm):
    ACTIONS = ("rate", "pool", "practice", "move", "delete")

    action = forms.ChoiceField(choices=[(action, action) for action in ACTIONS])
    condition = condition_field(required=False, empty_label=_("No condition"))
    # Every game that passes the filter, instead of those ticked.
    everything = forms.BooleanField(required=False)
    games = forms.ModelMultipleChoiceField(
        Game.objects.none(), required=False, to_field_name="number"
    )

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(study, *args, auto_id="change_%s", **kwargs)
        self.fields["games"].queryset = study.games.all()  # type: ignore[attr-defined]


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.Field):
    """Empty files pass, so that one of them costs only itself and is reported as skipped."""

    widget = SeveralFilesInput


class AddForm(StudyForm):
    records = SeveralFilesField(
        label=_("Files"),
        required=False,
        help_text=_("KIF, KI2, CSA, JKF, USI or lishogi's NDJSON; also in a zip or gzip file."),
    )
    text = forms.CharField(
        label=_("Or paste a record"),
        required=False,
        strip=False,
        widget=forms.Textarea(attrs={"rows": 8, "spellcheck": "false"}),
    )
    condition = condition_field(
        required=False,
        initial=HUMAN,
        empty_label=_("No condition"),
        help_text=_("You can move games to another condition later."),
    )

    def uploads(self) -> list[File]:
        files = list(self.cleaned_data["records"] or [])
        if self.cleaned_data["text"].strip():
            files.append(
                ContentFile(self.cleaned_data["text"].encode(), name=str(_("Pasted text")))
            )
        if not files:
            raise DomainError(_("Choose a file or paste a record."))
        return files


class GenerateForm(PlayerForm):
    condition = forms.SlugField(
        label=_("Condition"),
        required=False,
        max_length=50,
        widget=forms.TextInput(attrs={"list": "conditions", "autocomplete": "off"}),
        help_text=_("Leave it empty to use the player's name. A new name adds a condition."),
    )
    count = whole_number(
        _("Number of games"),
        MOST_GAMES,
        1,
        initial=20,
        help_text=_("Spare games let the blinding check draw a matched set."),
    )
    seed = seed_field(_("It decides the openings, so give each condition its own."))
    fit_resignation = forms.BooleanField(
        label=_("Resign as the players of this study's human games do"), required=False
    )


class CutForm(forms.Form):
    rule = forms.ChoiceField(
        label=_("Rule"),
        choices=[
            ("first", _("Show only the first moves")),
            ("last", _("Leave off the last moves")),
        ],
    )
    moves = whole_number(_("Number of moves"), MOST_MOVES, 1)

    def cut(self) -> Cut:
        return Cut(**validated(self))
