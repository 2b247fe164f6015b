"""A ladder's ratings beside the paper's."""

import itertools
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from engine.arena.ladder import PAPER

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "os^Dv<"


def plot_ladder(result: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    ours, theirs = figure.subplots(1, 2, sharex=True, sharey=True)
    names = list(dict.fromkeys(player["weights"] for player in result["players"]))
    looks = itertools.cycle(zip(COLOURS, MARKERS, strict=True))
    styles = {name: next(looks) for name in dict.fromkeys([*PAPER, *names])}

    for index, name in enumerate(names):
        players = [player for player in result["players"] if player["weights"] == name]
        ratings = [player["elo"] for player in players]
        nudge = 0.06 * (index - (len(names) - 1) / 2)
        ours.errorbar(
            [player["depth"] + nudge for player in players],
            [rating["value"] for rating in ratings],
            [[abs(rating[end] - rating["value"]) for rating in ratings] for end in ("low", "high")],
            color=styles[name][0],
            marker=styles[name][1],
            capsize=2,
            label=name.replace("$", r"\$"),
        )
    for name, by_depth in PAPER.items():
        colour, marker = styles[name]
        theirs.plot(
            list(by_depth), list(by_depth.values()), color=colour, marker=marker, label=name
        )

    anchor = result["anchor"]
    ours.set(title=f"Measured: Elo, {result['games']:,} games, 95% intervals", ylabel="Rating")
    theirs.set(title="The paper: Bonanza, Shogi Club 24 scale")
    deepest = max(*PAPER["standard"], *(player["depth"] for player in result["players"]))
    for axes in (ours, theirs):
        axes.set(xlabel="Search depth (plies)", xticks=range(1, deepest + 1))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="lower right")
    figure.supxlabel(
        f"{anchor['name']} is fixed at {anchor['rating']} for comparison. "
        "It is not a measured Shogi Club 24 rating.",
        fontsize="small",
    )
    figure.savefig(path, dpi=130)
