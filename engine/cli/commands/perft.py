from typing import Annotated

import typer


def command(
    depth: Annotated[int, typer.Argument(help="Plies to look ahead.")],
    sfen: Annotated[str | None, typer.Option(help="Start here, not at the even start.")] = None,
) -> None:
    """Count the legal sequences of moves of a given length."""
    from engine.core.board import Board
    from engine.core.perft import perft

    print(perft(Board() if sfen is None else Board(sfen), depth))
