"""The players that a researcher may pick from a list. A form never names a file or a program."""

from dataclasses import dataclass, replace

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from engine.players import VARIANTS, PlayerError, parse_player, with_setting
from engine.weights import SHIPPED
from survey.domain.errors import DomainError
from survey.domain.games.training import trained_weights, weights_path


@dataclass(frozen=True)
class Offer:
    """A form sends `key` and shows `name`. `text` is the PLAYER, which may hold a path."""

    key: str
    name: str
    text: str
    trained_here: bool = False

    def with_settings(self, **changes: float | None) -> "Offer":
        given = {setting: value for setting, value in changes.items() if value is not None}
        try:
            spec = parse_player(self.text)
            for setting, value in given.items():
                if not hasattr(spec, setting):
                    facts = {"player": self.name, "setting": setting}
                    raise DomainError(
                        _("“%(player)s” has no setting “%(setting)s”. Leave it empty.") % facts
                    )
                spec = with_setting(spec, setting, value)
        except PlayerError as error:
            raise DomainError(str(error)) from None
        written = ",".join(f"{setting}={value:g}" for setting, value in given.items())
        return replace(
            self, name=f"{self.name}:{written}" if written else self.name, text=str(spec)
        )


def offered_players(researcher: User) -> dict[str, list[Offer]]:
    """By heading, without the headings that have nothing under them."""
    offers = {
        _("The paper's variants"): [Offer(name, name, name) for name in VARIANTS],
        _("A model of a person"): [Offer("mimic", "mimic", "mimic")],
        _("Shipped weights"): [Offer(name, name, name) for name in SHIPPED],
        _("Weights that you trained"): [
            Offer(f"trained:{job.pk}", job.subject, str(weights_path(job)), trained_here=True)
            for job in trained_weights(researcher)
        ],
        _("Outside engines"): [
            Offer(f"usi:{name}", name, text) for name, text in settings.USI_ENGINES.items()
        ],
    }
    return {heading: players for heading, players in offers.items() if players}
