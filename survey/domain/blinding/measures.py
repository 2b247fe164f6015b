"""The figures on which conditions are compared, and how large a difference must be to matter.

These are rules of thumb about the games in hand, not tests of significance: five games a
condition would pass any test, and raters see these games, not the population they came from.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import fmean

from django.utils.translation import gettext as _

from survey.domain.blinding.clues import SHORT_GAME, Clues

# A rater who knew only this figure would sort four pairs of games in five correctly.
TELLING_SEPARATION = 0.8

Values = Sequence[float]


class Remedy(Enum):
    MATCH = "match"
    CUT = "cut"
    REPLACE = "replace"
    MEASURE = "measure"


@dataclass(frozen=True)
class Measure:
    # The field of `Clues` that is compared.
    key: str
    label: str
    warning: str
    differ: Callable[[Values, Values], bool]
    remedies: tuple[Remedy, ...]
    is_share: bool = True

    def values(self, games: Sequence[Clues]) -> Values:
        return [value for game in games if (value := getattr(game, self.key)) is not None]

    def show(self, values: Values) -> str:
        if not values:
            return "–"
        if self.is_share:
            return _("%(part)d of %(whole)d") % {"part": sum(values), "whole": len(values)}
        return f"{fmean(values):.0f}"


def measures() -> list[Measure]:
    """In the active language."""
    either = (Remedy.MATCH, Remedy.CUT)
    return [
        Measure(
            "length",
            _("Mean length, in moves"),
            _("The length of a game gives its condition away."),
            _amounts_differ(by=15),
            either,
            is_share=False,
        ),
        Measure(
            "short",
            _("Over in fewer than %d moves") % SHORT_GAME,
            _("Very short games stand out, and one condition has more of them."),
            _shares_differ(by=0.1),
            (Remedy.MATCH, Remedy.REPLACE),
        ),
        Measure(
            "mate",
            _("End with mate on the board"),
            _("Whether a game is played out to mate gives its condition away."),
            _shares_differ(by=1 / 3),
            either,
        ),
        Measure(
            "irregular_ending",
            _("End on time, by a foul, or with no winner"),
            _("Some games stop without resignation or mate, more often in one condition."),
            _shares_differ(by=0.1),
            (Remedy.REPLACE, Remedy.CUT),
        ),
        Measure(
            "played_on",
            _("Moves played on in a lost position"),
            _("Lost games drag on for longer in one condition."),
            _amounts_differ(by=10),
            either,
            is_share=False,
        ),
        Measure(
            "won",
            _("Won by the judged side"),
            _("The judged side wins more often in one condition, and winners look stronger."),
            _shares_differ(by=1 / 3),
            either,
        ),
        Measure(
            "repeated_opening",
            _("Share an opening with another"),
            _("Openings repeat more in one condition, so raters can tell which games go together."),
            _shares_differ(by=1 / 3),
            (Remedy.MATCH, Remedy.REPLACE),
        ),
        Measure(
            "handicap",
            _("Handicap or set position"),
            _("The starting position gives the condition away."),
            _shares_differ(by=0.1),
            (Remedy.REPLACE,),
        ),
        Measure(
            "entering_king",
            _("Entering king"),
            _("Kings enter the opponent's camp more often in one condition."),
            _shares_differ(by=1 / 3),
            either,
        ),
        Measure(
            "loss",
            _("Mean loss of a move (a pawn is about 100)"),
            _("The conditions differ in strength, so raters may judge strength instead of style."),
            _amounts_differ(times=1.3),
            (Remedy.MATCH, Remedy.REPLACE),
            is_share=False,
        ),
    ]


def separation(first: Values, second: Values) -> float:
    """How well the value alone sorts a pair of games: 0.5 by chance, 1 without fail."""
    higher = fmean((a > b) + (a == b) / 2 for a in first for b in second)
    return max(higher, 1 - higher)


def _shares_differ(by: float) -> Callable[[Values, Values], bool]:
    # Rounded, so that a difference exactly at the limit is within it.
    return lambda first, second: round(abs(fmean(first) - fmean(second)) - by, 9) > 0


def _amounts_differ(by: float = 0, times: float = 1) -> Callable[[Values, Values], bool]:
    def differ(first: Values, second: Values) -> bool:
        low, high = sorted((fmean(first), fmean(second)))
        return high > low * times + by and separation(first, second) >= TELLING_SEPARATION

    return differ
