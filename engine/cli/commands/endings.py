import json
import statistics
from pathlib import Path
from typing import Annotated

import typer

from engine.cli import playing
from engine.cli.learning import Paths, read_skipping


def command(
    paths: Paths,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write a rule that resigns like them."),
    ] = None,
    as_json: playing.Json = False,
) -> None:
    """Measure how games end: how often in mate, and how long a lost game is played on."""
    from engine.players.resignation import fit_resignation

    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
    rule = fit_resignation(read_skipping(paths))
    if out:
        out.write_text(rule.to_json(), encoding="utf-8", newline="\n")
    mean = statistics.fmean(rule.plies_played_on)
    lower, median, upper = statistics.quantiles(rule.plies_played_on, method="inclusive")
    if as_json:
        plies = {"mean": mean, "lower_quartile": lower, "median": median, "upper_quartile": upper}
        print(json.dumps({"games": rule.games, "mate_share": rule.mate_share, "drag": plies}))
    else:
        print(f"Lost games            {rule.games}")
        print(f"Mate on the board     {rule.mate_share:.1%}")
        print(f"Plies played on lost  mean {mean:.1f}; quartiles {lower:g}, {median:g}, {upper:g}")
