"""What a researcher asks for when a study is built in one step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.utils.translation import gettext as _

from engine.players.spec import VARIANTS, parse_player
from survey.domain.errors import DomainError
from survey.domain.games.filters import RANKS, GameFilter
from survey.domain.games.players import Offer, resolve_player
from survey.domain.games.selection import MOST_RATED
from survey.domain.study.lifecycle import PAPER_RATERS

USUAL_PLAYERS = ("proposed", "depth-only", "mimic")
PAPER_GAMES = 5
# With one game or one rater, no error can be estimated.
FEWEST_GAMES = FEWEST_RATERS = 2
MOST_PLAYERS = 9
MOST_RATERS = 1000


@dataclass(frozen=True)
class Recipe:
    players: Sequence[Offer]
    seed: int
    # By the group's key.
    raters: Mapping[str, int] = field(default_factory=PAPER_RATERS.copy)
    # In each condition, and of those for one participant. None takes what is recommended.
    games: int | None = None
    each: int | None = None
    # On the ranks and ratings of the people who are judged.
    limits: GameFilter = field(default_factory=GameFilter)
    calibrate: bool = False

    def as_in_the_paper(self) -> "Recipe":
        players = [resolve_player(name) for name in VARIANTS]
        return replace(self, players=players, games=PAPER_GAMES, each=PAPER_GAMES, calibrate=False)

    def check(self) -> None:
        if not 1 <= len(self.players) <= MOST_PLAYERS:
            raise DomainError(_("Choose from 1 to %d players.") % MOST_PLAYERS)
        specs = [parse_player(player.text) for player in self.players]
        for place, player in enumerate(self.players):
            if specs[place] in specs[:place]:
                raise DomainError(_("The player “%s” is given twice.") % player.name)
        if sum(self.raters.values()) < FEWEST_RATERS:
            raise DomainError(_("A study needs at least two raters."))
        low, high = self.limits.min_rating, self.limits.max_rating
        weakest, strongest = self.limits.min_rank, self.limits.max_rank
        if (low is not None and high is not None and low > high) or (
            weakest and strongest and RANKS.index(weakest) > RANKS.index(strongest)
        ):
            raise DomainError(_("The upper limit on rank or rating is below the lower one."))
        if self.games and self.each and self.each > self.games:
            raise DomainError(
                _("A participant cannot rate %(each)d games of a condition that has %(games)d.")
                % {"each": self.each, "games": self.games}
            )
        if max(self.games or 0, self.each or 0) * (len(self.players) + 1) > MOST_RATED:
            raise DomainError(_("A study rates at most %d games in all.") % MOST_RATED)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "players": [{"name": player.name, "text": player.text} for player in self.players],
            "raters": dict(self.raters),
            "limits": self.limits.to_json(),
        }

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Recipe":
        players = [Offer(key="", **player) for player in values["players"]]
        limits = GameFilter.from_json(values["limits"])
        return replace(cls(**values), players=players, limits=limits)
