from typing import Annotated

import typer

from engine.cli import playing
from engine.players import parse_player
from engine.players.limit import parse_clock
from engine.records import write_record
from engine.rules.record import Side


def command(
    player: Annotated[str, typer.Option(help=playing.PLAYER_HELP)] = "proposed",
    games: Annotated[int, typer.Option(min=1, help="How many games to play.")] = 1,
    seed: playing.Seed = 0,
    opponent: Annotated[
        str | None, typer.Option(help="The player on the other side.", show_default="itself")
    ] = None,
    side: Annotated[Side, typer.Option(help="The player's side against an opponent.")] = "b",
    clock: Annotated[
        str | None,
        typer.Option(metavar="MAIN+BYOYOMI", help="Give each move a person's time, in seconds."),
    ] = None,
    out: playing.Out = None,
    book: playing.BookFile = None,
    resignation: playing.ResignationFile = None,
    resign: playing.Resign = True,
    workers: playing.Workers = None,
    scheduler: playing.Scheduler = None,
) -> None:
    """Let a player play itself. Prints the games as CSA, or with --out writes a file for each."""
    spec, rival = parse_player(player), parse_player(opponent) if opponent else None
    control = None if clock is None else parse_clock(clock)

    from engine.arena.selfplay import selfplay
    from engine.players.conventions import load_conventions

    conventions = load_conventions(book, resignation, resign)
    with playing.arena_with_progress(games, workers, scheduler, out) as arena:
        played = selfplay(arena, spec, games, seed, conventions, rival, side, control)
        for index, game in enumerate(played):
            if not out:
                print(("/\n" if index else "") + write_record(game, "csa"), end="", flush=True)
    if out:
        playing.say(f"Games 1 to {games} are in {out}.")
