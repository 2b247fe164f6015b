from pathlib import Path
from typing import Annotated

import typer

from engine.cli.learning import Paths, read_skipping
from engine.cli.playing import say
from engine.players.book import build_book


def command(
    paths: Paths,
    out: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="The book, as JSON.")],
    people: Annotated[int, typer.Option(min=1, help="How many must have chosen a move.")] = 4,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A player to leave out, such as a bot.")
    ] = None,
) -> None:
    """Make an opening book of the moves that several different people chose."""
    out.parent.mkdir(parents=True, exist_ok=True)
    book = build_book(read_skipping(paths), people, exclude or ())
    out.write_text(book.to_json(), encoding="utf-8", newline="\n")
    say(f"Wrote {len(book.positions):,} positions from {book.games:,} games to {out}.")
