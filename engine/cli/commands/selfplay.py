from typing import Annotated

import typer

from engine.cli import playing
from engine.players import parse_player
from engine.records import write_record


def command(
    player: Annotated[str, typer.Option(help=playing.PLAYER_HELP)] = "proposed",
    games: Annotated[int, typer.Option(min=1, help="How many games to play.")] = 1,
    seed: playing.Seed = 0,
    out: playing.Out = None,
    book: playing.BookFile = None,
    resignation: playing.ResignationFile = None,
    resign: playing.Resign = True,
    workers: playing.Workers = None,
    scheduler: playing.Scheduler = None,
) -> None:
    """Let a player play itself. Prints the games as CSA, or with --out writes a file for each."""
    spec = parse_player(player)

    from engine.arena.selfplay import selfplay
    from engine.players.conventions import load_conventions

    conventions = load_conventions(book, resignation, resign)
    with playing.arena_with_progress(games, workers, scheduler, out) as arena:
        for index, game in enumerate(selfplay(arena, spec, games, seed, conventions)):
            if not out:
                print(("/\n" if index else "") + write_record(game, "csa"), end="", flush=True)
    if out:
        playing.say(f"Games 1 to {games} are in {out}.")
