"""Which side of each game is judged. The engines follow the human games, or colour would tell."""

from collections.abc import Iterable

from engine.rules.record import Side
from survey.models import HUMAN, Game, Study


def human_mix(study: Study) -> list[Side]:
    """The judged sides of the rated human games, spread evenly; without any, the study's side."""
    humans = study.games.filter(role=Game.Role.RATED, condition__key=HUMAN)
    sides = list(humans.values_list("judged_side", flat=True)) or [study.judged_side]
    return _spread(sides.count("w") / len(sides), len(sides))


def set_sides(games: Iterable[tuple[Game, str | None]], study: Study) -> None:
    """Give each game its side, or with None let it follow the study's."""
    changed = []
    for game, side in games:
        if (game.judged_side, game.own_side) != (side or study.judged_side, bool(side)):
            game.judged_side, game.own_side = side or study.judged_side, bool(side)
            changed.append(game)
    Game.objects.bulk_update(changed, ["judged_side", "own_side"], batch_size=100)


def share_mix(locked: Study) -> None:
    """Give each engine's rated self-play games the human games' mix, changing as few as it can."""
    rated = locked.games.filter(role=Game.Role.RATED).order_by("fingerprint")
    games = list(rated.defer("moves", "notation", "losses", "provenance", "times"))
    human = locked.conditions.filter(key=HUMAN).values_list("pk", flat=True).first()
    humans = [game for game in games if game.condition_id == human]
    if not any(game.own_side for game in humans):
        set_sides(((game, None) for game in games if game.is_selfplay), locked)
        return
    share = _seconds(humans) / len(humans)
    for condition in {game.condition_id for game in games}:
        own = [game for game in games if game.condition_id == condition]
        fixed = [game for game in own if not game.is_selfplay]
        free = sorted((g for g in own if g.is_selfplay), key=lambda game: game.judged_side != "w")
        seconds = round(share * len(own)) - _seconds(fixed)
        set_sides(((game, "w" if n < seconds else "b") for n, game in enumerate(free)), locked)


def _seconds(games: list[Game]) -> int:
    return sum(game.judged_side == "w" for game in games)


def _spread(share: float, count: int) -> list[Side]:
    """Sides of which any first few have about this share of second players."""
    return ["w" if round(share * (n + 1)) > round(share * n) else "b" for n in range(count)]
