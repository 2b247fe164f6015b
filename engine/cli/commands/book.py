from pathlib import Path
from typing import Annotated

import typer

from engine.cli.playing import say


def command(
    paths: Annotated[list[Path], typer.Argument(help="Human games: files, folders or archives.")],
    out: Annotated[Path, typer.Option(metavar="FILE", dir_okay=False, help="The book, as JSON.")],
    people: Annotated[int, typer.Option(min=1, help="How many must have chosen a move.")] = 4,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A player to leave out, such as a bot.")
    ] = None,
) -> None:
    """Make an opening book of the moves that several different people chose."""
    from engine.players.book import build_book
    from engine.records import read_records

    out.parent.mkdir(parents=True, exist_ok=True)
    records = read_records(paths, on_skip=lambda error: say(f"Skipped {error}"))
    book = build_book(records, people, exclude or ())
    out.write_text(book.to_json(), encoding="utf-8", newline="\n")
    say(f"Wrote {len(book.positions):,} positions from {book.games:,} games to {out}.")
