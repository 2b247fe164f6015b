"""The forms of the games pages."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.base import ContentFile
from django.utils.translation import gettext_lazy as _

from engine.players.spec import RANGES
from survey.domain.errors import DomainError
from survey.domain.games.cutting import Cut
from survey.domain.games.filters import ENDINGS, NONE, GameFilter
from survey.domain.games.generating import MOST_GAMES
from survey.domain.games.players import Offer, offered_players
from survey.domain.games.selection import MOST_RATED
from survey.models import HUMAN, Condition, Game, Study

MOST_MOVES = 10_000
MOST_RATING = 9_999
MOST_SEED = 2**31 - 1


@contextmanager
def refusals_shown_on(form: forms.Form) -> Iterator[None]:
    """Keeps what was typed, which a redirect with a message would lose."""
    try:
        yield
    except DomainError as error:
        form.add_error(None, str(error))


def whole_number(label: Any, most: int, least: int = 0, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=least, max_value=most, **options)


def seed_field(help_text: Any = "") -> forms.IntegerField:
    return whole_number(
        _("Seed"), MOST_SEED, initial=lambda: secrets.randbelow(100_000), help_text=help_text
    )


class StudyForm(forms.Form):
    """A form whose `condition` field, if it has one, chooses among the study's conditions."""

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.study = study
        if isinstance(field := self.fields.get("condition"), forms.ModelChoiceField):
            field.queryset = study.conditions.all()

    def check_range(self, low_field: str, high_field: str) -> None:
        low, high = self.cleaned_data.get(low_field), self.cleaned_data.get(high_field)
        if low is not None and high is not None and low > high:
            self.add_error(high_field, _("This is below the lower limit."))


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


class PlayerForm(StudyForm):
    player = forms.ChoiceField(label=_("Player"))
    depth = forms.FloatField(
        label=_("Depth"),
        required=False,
        min_value=RANGES["depth"].low,
        max_value=RANGES["depth"].high,
    )
    noise = whole_number(_("Noise"), int(RANGES["noise"].high), required=False)
    rating = whole_number(
        _("Rating (mimic)"), int(RANGES["rating"].high), int(RANGES["rating"].low), required=False
    )

    def __init__(self, study: Study, researcher: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(study, *args, **kwargs)
        groups = offered_players(researcher)
        self.offers = {offer.key: offer for offers in groups.values() for offer in offers}
        self.fields["player"].choices = [  # type: ignore[attr-defined]
            (heading, [(offer.key, offer.name) for offer in offers])
            for heading, offers in groups.items()
        ]

    def chosen_player(self) -> Offer:
        settings = {name: self.cleaned_data[name] for name in ("depth", "noise", "rating")}
        return self.offers[self.cleaned_data["player"]].with_settings(**settings)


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


class LikenessForm(PlayerForm):
    positions = whole_number(_("Positions"), 20_000, 30, initial=1000)
    games = whole_number(
        _("Self-play games"),
        MOST_GAMES,
        initial=40,
        help_text=_("For the machine judge. With 0, it is left out."),
    )
    seed = whole_number(
        _("Seed"),
        MOST_SEED,
        initial=0,
        help_text=_("Keep it, to try every player on the same positions."),
    )


class TrainForm(StudyForm):
    name = forms.CharField(label=_("Name of the weights"), max_length=50)
    min_rating = whole_number(_("Lowest rating"), MOST_RATING, required=False)
    max_rating = whole_number(_("Highest rating"), MOST_RATING, required=False)

    def clean(self) -> None:
        self.check_range("min_rating", "max_rating")

    def band(self) -> tuple[int, int] | None:
        low, high = self.cleaned_data["min_rating"], self.cleaned_data["max_rating"]
        if low is None and high is None:
            return None
        return low or 0, MOST_RATING if high is None else high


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


def validated(form: forms.Form) -> dict[str, Any]:
    """For a small form on a page about something else: its first error becomes the message."""
    for name, errors in form.errors.items():
        raise DomainError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data
