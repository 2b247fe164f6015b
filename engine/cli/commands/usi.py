from typing import Annotated

import typer

from engine.cli.playing import PLAYER_HELP
from engine.usi.server import DEFAULT_PLAYER, serve


def command(player: Annotated[str, typer.Option(help=PLAYER_HELP)] = DEFAULT_PLAYER) -> None:
    """Be a USI engine. In a GUI, register the program shogi-turing-usi instead."""
    serve(player)
