"""Narrowing a study's games down, by the paper's criteria and a few more."""

from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from engine.rules.record import START_SFEN
from survey.models import Game, Study

# An opening is ordinary if it stays this long in the book of moves that several people chose.
ORDINARY_BOOK_MOVES = 6
# Stands for "no condition" and "no ending stated". No slug can equal it.
NONE = "(none)"
ENDINGS = {**dict(Game.Ending.choices), NONE: gettext_lazy("Not stated")}


@dataclass(frozen=True)
class GameFilter:
    condition: str = ""
    role: str = ""
    search: str = ""
    min_rating: int | None = None
    max_rating: int | None = None
    min_length: int | None = None
    max_length: int | None = None
    endings: tuple[str, ...] = ()
    even: bool = False
    ordinary_opening: bool = False
    no_entering_king: bool = False
    no_programs: bool = False

    def games(self, study: Study) -> QuerySet[Game]:
        return study.games.filter(*(test for test, _words in self._criteria()))

    def in_words(self) -> list[str]:
        return [words for _test, words in self._criteria()]

    def to_json(self) -> dict[str, Any]:
        """Only the criteria that are set; `from_json` fills the rest in."""
        unset = asdict(GameFilter())
        return {name: value for name, value in asdict(self).items() if value != unset[name]}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "GameFilter":
        return cls(**{**values, "endings": tuple(values.get("endings", ()))})

    def _criteria(self) -> list[tuple[Q, str]]:
        criteria = []

        def require(words: str, *tests: Q, **lookups: Any) -> None:
            criteria.append((Q(*tests, **lookups), words))

        if self.condition == NONE:
            require(_("in no condition"), condition=None)
        elif self.condition:
            require(_("in “%s”") % self.condition, condition__key=self.condition)
        if self.role:
            require(str(Game.Role(self.role).label).lower(), role=self.role)
        if text := self.search:
            named = Q(black_name__icontains=text) | Q(white_name__icontains=text)
            require(_("player or file “%s”") % text, named | Q(source__icontains=text))
        if (low := self.min_rating) is not None:
            words = _("both players rated %d or more") % low
            require(words, black_rating__gte=low, white_rating__gte=low)
        if (high := self.max_rating) is not None:
            words = _("both players rated %d or less") % high
            require(words, black_rating__lte=high, white_rating__lte=high)
        if self.min_length is not None:
            require(_("%d moves or more") % self.min_length, length__gte=self.min_length)
        if self.max_length is not None:
            require(_("%d moves or fewer") % self.max_length, length__lte=self.max_length)
        if self.endings:
            names = " / ".join(str(ENDINGS[key]).lower() for key in self.endings)
            stored = ["" if key == NONE else key for key in self.endings]
            require(_("ending: %s") % names, ending__in=stored)
        if self.even:
            require(_("even games"), start_sfen=START_SFEN)
        if self.ordinary_opening:
            require(_("ordinary openings"), book_moves__gte=ORDINARY_BOOK_MOVES)
        if self.no_entering_king:
            impasse = Q(ending__in=["impasse", "declaration"])
            require(_("no entering king or impasse"), ~impasse, entering_king=False)
        if self.no_programs:
            require(_("no programs"), generated=False, bot_suspected=False)
        return criteria
