"""What the analysis is given. A bare table has only ratings; a study supplies the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import pandas as pd

from survey.analysis.comparisons import HUMAN
from survey.analysis.language import gettext_noop
from survey.analysis.verdicts import DEFAULT_MARGIN

# They go with the data into every table and figure.
SIMULATED = gettext_noop("SIMULATED raters: no person gave these answers.")
DEMO = gettext_noop("DEMO: the human games are by masters of 1709-11. No evidence about the engines.")


class LeftOut(StrEnum):
    """Why a rating is kept but not analysed."""

    EXCLUDED = "excluded"
    REMEMBERED = "remembered"
    GAME_REMEMBERED = "game_remembered"


def left_out(condition: str, remembered: bool, excluded: bool, game_dropped: bool) -> str:
    """Why a rating does not count, or "" if it does."""
    if excluded:
        return LeftOut.EXCLUDED.value
    # To remember an engine's game is a false recognition; dropping it would bias that mean.
    if remembered and condition == HUMAN:
        return LeftOut.REMEMBERED.value
    return LeftOut.GAME_REMEMBERED.value if game_dropped else ""


@dataclass(frozen=True, slots=True)
class Rater:
    group: str
    finished: bool = True
    excluded: bool = False
    may_quote: bool = True
    may_share: bool = True
    strength_scale: str = ""
    strength: int | None = None


@dataclass(frozen=True, slots=True)
class ShownGame:
    """A game as far as participants saw it."""

    start_sfen: str
    moves: Sequence[str]
    notation: Sequence[str]


@dataclass(frozen=True, slots=True)
class AskedQuestion:
    prompt: str
    before: bool
    # "text", "number", "single" or "multiple".
    kind: str
    choices: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Codes:
    """The categories of the reasons and of the questionnaire answers."""

    # Each category's label, in the codebook's order.
    reason_categories: Mapping[str, str]
    answer_categories: Mapping[str, str]
    # Columns participant, game, question, category and status. Either game or question is "".
    table: pd.DataFrame
    # Who coded, and what they saw.
    statement: str


@dataclass(frozen=True, slots=True)
class CoderAgreement:
    category: str
    texts: int
    alpha: float | None
    interval: tuple[float, float] | None


@dataclass
class Dataset:
    # Columns participant, group, game, condition, score, remembered, left_out; perhaps position.
    ratings: pd.DataFrame
    conditions: Sequence[str]
    # Each group's label.
    groups: Mapping[str, str]
    margin: float = DEFAULT_MARGIN
    primary_contrast: Sequence[str] = ()
    notices: Sequence[str] = ()

    @cached_property
    def raters(self) -> dict[str, Rater]:
        pairs = self.ratings[["participant", "group"]].drop_duplicates().to_numpy()
        return {participant: Rater(group) for participant, group in pairs}

    @cached_property
    def marks(self) -> pd.DataFrame:
        """A row for each move that a rater marked, or cited in their reason."""
        return pd.DataFrame(columns=["participant", "game", "move"])

    @cached_property
    def questions(self) -> dict[str, AskedQuestion]:
        return {}

    @cached_property
    def answers(self) -> pd.DataFrame:
        return pd.DataFrame(columns=["participant", "question", "value"])

    @cached_property
    def codes(self) -> Codes | None:
        return None

    def coder_agreement(self) -> list[CoderAgreement]:
        return []

    def game(self, label: str) -> ShownGame | None:
        return None

    def game_lengths(self) -> dict[str, int]:
        return {}

    def reasons(self, game: str) -> dict[str, str]:
        """What each rater wrote about a game."""
        return {}
