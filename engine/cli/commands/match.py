import json
from typing import Annotated, Any

import typer

from engine.cli import playing
from engine.players import parse_player


def command(
    a: Annotated[str, typer.Argument(help=playing.PLAYER_HELP)],
    b: Annotated[str, typer.Argument(help="Its opponent.")],
    games: Annotated[int, typer.Option(min=1, help="Each opening is played twice.")] = 100,
    seed: playing.Seed = 0,
    as_json: playing.Json = False,
    out: playing.Out = None,
    book: playing.BookFile = None,
    resignation: playing.ResignationFile = None,
    resign: playing.Resign = True,
    workers: playing.Workers = None,
    scheduler: playing.Scheduler = None,
) -> None:
    """Play A against B, and give A's score and the rating difference, with 95% intervals."""
    first, second = parse_player(a), parse_player(b)

    from engine.arena.match import play_match
    from engine.players.conventions import load_conventions

    conventions = load_conventions(book, resignation, resign)
    with playing.arena_with_progress(games, workers, scheduler, out) as arena:
        result = play_match(arena, first, second, games, seed, conventions).to_dict()
    print(json.dumps(result) if as_json else _report(result))


def _report(result: dict[str, Any]) -> str:
    return "\n".join(
        [
            f"{result['a']['player']} against {result['b']['player']}",
            f"Games    {result['wins']} won, {result['draws']} drawn, {result['losses']} lost",
            f"Score    {result['score']:.1%} (95%: {result['low']:.1%} to {result['high']:.1%})",
            f"Elo      {_difference(result['elo'], result['score'])}",
            f"Club 24  {_difference(result['club24'], result['score'])}",
        ]
    )


def _difference(rating: dict[str, float | None], score: float) -> str:
    unbounded = "+∞" if score > 0.5 else "-∞"
    value, low, high = (
        unbounded if rating[key] is None else f"{rating[key]:+.0f}"
        for key in ("difference", "low", "high")
    )
    return f"{value} (95%: {low} to {high})"
