"""`lishogi`: download players' games."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from engine.records.download import LISHOGI, Downloader, UnknownPlayerError, check_player_name


def command(
    players: Annotated[list[str], typer.Argument(metavar="NAME", help="User names.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets NAME.ndjson for each player.")],
    most: Annotated[
        int | None, typer.Option("--max", min=1, help="Stop at this many games for each player.")
    ] = None,
    server: Annotated[str, typer.Option(metavar="URL", help="The site to ask.")] = LISHOGI,
) -> None:
    """Download players' rated games against people from lishogi. Run it again to resume."""
    for name in players:
        check_player_name(name)
    downloader = Downloader(out, server, report=partial(print, file=sys.stderr))
    unknown = []
    for name in players:
        try:
            tally = downloader.download(name, most)
        except UnknownPlayerError:
            unknown.append(name)
            continue
        reasons = ", ".join(f"{reason} ({count:,})" for reason, count in tally.left_out.items())
        left_out = f"; left out: {reasons}" if reasons else ""
        print(f"{name}: {tally.added:,} new, {tally.held:,} in all{left_out}", flush=True)
    if unknown:
        raise UnknownPlayerError(f"lishogi has no player named {' or '.join(unknown)}")
