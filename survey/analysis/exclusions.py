"""Which ratings are left out, and the warnings that travel with a study's data."""

from enum import StrEnum

from survey.analysis.language import gettext_noop

SIMULATED = gettext_noop("SIMULATED raters: no person gave these answers.")
DEMO = gettext_noop(
    "DEMO: the human games are by masters of 1709-11, so this is no evidence about the engines."
)
AMATEURS = gettext_noop(
    "BUNDLED GAMES: the people are real amateurs on Shogi Wars or 81Dojo, mostly in fast games. "
    "They are not the paper's R1300 players, and an engine may have helped some."
)
NOTICES = (SIMULATED, DEMO, AMATEURS)


class LeftOut(StrEnum):
    """Why a rating is kept but not analysed."""

    EXCLUDED = "excluded"
    REMEMBERED = "remembered"
    GAME_REMEMBERED = "game_remembered"
    OPPONENT_LEFT = "opponent_left"


def left_out(
    *,
    is_human: bool,
    remembered: bool,
    excluded: bool = False,
    game_dropped: bool = False,
    opponent_left: bool = False,
) -> str:
    """Why a rating does not count, or "" if it does."""
    if excluded:
        return LeftOut.EXCLUDED.value
    if opponent_left:
        return LeftOut.OPPONENT_LEFT.value
    # To remember an engine's game is a false recognition; dropping it would bias that mean.
    if remembered and is_human:
        return LeftOut.REMEMBERED.value
    return LeftOut.GAME_REMEMBERED.value if game_dropped else ""
