"""The forms that choose, train and measure a player."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from engine.players.spec import RANGES
from survey.dashboard.games.fields import MOST_RATING, MOST_SEED, StudyForm, whole_number
from survey.domain.games.generating import MOST_GAMES
from survey.domain.games.players import Offer, offered_players
from survey.models import Study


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
