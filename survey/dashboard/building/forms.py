"""The three questions: whose games, which players, and how many raters."""

from copy import copy
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.files import File
from django.utils.translation import gettext_lazy as _

from survey.dashboard.games.fields import MOST_RATING, seed_field, whole_number
from survey.dashboard.games.forms import SeveralFilesField, rank_field
from survey.domain.building.recipe import FEWEST_GAMES, MOST_RATERS, USUAL_PLAYERS, Recipe
from survey.domain.errors import DomainError
from survey.domain.games.bundled import bundled_files
from survey.domain.games.filters import GameFilter
from survey.domain.games.players import offered_players
from survey.domain.games.selection import MOST_RATED
from survey.domain.study.lifecycle import PAPER_RATERS
from survey.domain.study.wording import DEFAULT_GROUPS, in_language


class BuildForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200, initial=_("My study"))
    whose = forms.ChoiceField(
        label=_("The people's games"),
        widget=forms.RadioSelect,
        initial="bundled",
        choices=[("bundled", _("The bundled amateur games")), ("own", _("My own files"))],
    )
    records = SeveralFilesField(
        label=_("Files"),
        required=False,
        help_text=_("KIF, KI2, CSA, JKF, USI or lishogi's NDJSON; also in a zip or gzip file."),
    )
    min_rank = rank_field(_("Weakest rank"))
    max_rank = rank_field(_("Strongest rank"))
    min_rating = whole_number(_("Lowest rating"), MOST_RATING, required=False)
    max_rating = whole_number(_("Highest rating"), MOST_RATING, required=False)
    players = forms.MultipleChoiceField(
        label=_("Each player gets a condition"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        initial=USUAL_PLAYERS,
    )
    calibrate = forms.BooleanField(
        label=_("Make them as accurate as these people"),
        required=False,
        help_text=_(
            "Each player is set so that its moves lose as much as the people's. This takes a few "
            "minutes more, and they may then no longer score evenly against each other."
        ),
    )
    games = whole_number(_("Games in each condition"), MOST_RATED, FEWEST_GAMES, required=False)
    each = whole_number(
        _("Games of each condition for one participant"), MOST_RATED, 1, required=False
    )
    seed = seed_field()

    LIMITS = ("min_rank", "max_rank", "min_rating", "max_rating")

    def __init__(self, researcher: User, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        groups = offered_players(researcher)
        self.offers = {offer.key: offer for offers in groups.values() for offer in offers}
        self.fields["players"].choices = [  # type: ignore[attr-defined]
            (heading, [(offer.key, offer.name) for offer in offers])
            for heading, offers in groups.items()
        ]
        for key, planned in PAPER_RATERS.items():
            self.fields[key] = whole_number(
                in_language(DEFAULT_GROUPS[key]), MOST_RATERS, initial=planned
            )
        # A refused page loses its files, and must not then fall back on the bundled games.
        if self.files:
            self.data = copy(self.data)
            self.data["whose"] = "own"  # type: ignore[index]

    def sections(self) -> dict[str, list[forms.BoundField]]:
        names = {"limits": self.LIMITS, "raters": PAPER_RATERS, "sizes": ("games", "each", "seed")}
        return {section: [self[name] for name in names[section]] for section in names}

    def uploads(self) -> list[File]:
        if self.cleaned_data["whose"] == "bundled":
            return bundled_files()
        if not self.cleaned_data["records"]:
            raise DomainError(_("Choose the files with your games."))
        return list(self.cleaned_data["records"])

    def recipe(self) -> Recipe:
        data = self.cleaned_data
        recipe = Recipe(
            players=[self.offers[key] for key in data["players"]],
            seed=data["seed"],
            raters={key: data[key] for key in PAPER_RATERS},
            games=data["games"],
            each=data["each"],
            limits=GameFilter(**{name: data[name] for name in self.LIMITS}),
            calibrate=data["calibrate"],
        )
        return recipe.as_in_the_paper() if "paper" in self.data else recipe
