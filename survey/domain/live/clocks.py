"""Main time, then byoyomi. Times are the pulse's."""

from survey.models import LiveGame

# A move sent in the last second is still on its way.
LAG_SECONDS = 1


def allowance(game: LiveGame, side: str) -> float:
    """The longest that this side's next move may take."""
    used = sum(game.times["bw".index(side) :: 2])
    return max(game.main_seconds - used, 0) + game.byoyomi_seconds


def spent(game: LiveGame, now: float) -> float:
    """On the move that is awaited."""
    return max(now - game.turn_began, 0)


def overtime(game: LiveGame, now: float) -> float:
    """Positive once the side to move has run out of time."""
    return spent(game, now) - allowance(game, game.turn) - LAG_SECONDS


def readings(game: LiveGame, now: float) -> dict[str, float]:
    """The seconds in which each side must make its next move, byoyomi included."""
    left = {side: allowance(game, side) for side in "bw"}
    if game.ending == "timeout":
        left[game.turn] = 0
    elif not game.ending:
        left[game.turn] = max(left[game.turn] - spent(game, now), 0)
    return {side: round(float(seconds), 1) for side, seconds in left.items()}
