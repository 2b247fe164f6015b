import json
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.cli import playing
from engine.errors import EngineError
from engine.players.spec import MAX_DEPTH
from engine.weights import SHIPPED

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
CYCLES_SHOWN = 3


def command(
    weights: Annotated[
        list[str] | None,
        typer.Argument(
            help="Shipped weights or files. The first is the reference.",
            show_default=" ".join(SHIPPED),
        ),
    ] = None,
    depths: Annotated[int, typer.Option(min=2, max=MAX_DEPTH, help="From 1 to this.")] = 5,
    games: Annotated[int, typer.Option(min=1, help="For each pair of players.")] = 20,
    reach: Annotated[int, typer.Option(min=1, help="Depths this far apart still meet.")] = 1,
    seed: playing.Seed = 0,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="PNG, SVG or PDF.")
    ] = None,
    as_json: playing.Json = False,
    out: playing.Out = None,
    workers: playing.Workers = None,
    scheduler: playing.Scheduler = None,
) -> None:
    """Rate each evaluation at each depth, beside the paper's Table 1."""
    if plot and plot.suffix.lower() not in PLOT_SUFFIXES:
        raise EngineError(f"--plot {plot}: the name must end in {', '.join(PLOT_SUFFIXES)}")
    if plot:
        plot.parent.mkdir(parents=True, exist_ok=True)

    from engine.arena.ladder import Ladder

    ladder = Ladder(weights or SHIPPED, depths, reach)
    total = games * len(ladder.meetings)
    with playing.arena_with_progress(total, workers, scheduler, out) as arena:
        result = ladder.play(arena, games, seed)
    print(json.dumps(result) if as_json else _report(result), flush=True)
    if plot:
        from engine.arena.ladder_plot import plot_ladder

        plot_ladder(result, plot)


def _report(result: dict[str, Any]) -> str:
    width = max(len(player["name"]) for player in result["players"])
    lines = [f"{'Player':<{width}}  {'Elo (95%)':<22}{'Club 24 formula (95%)':<24}Paper"]
    for player in result["players"]:
        elo, club24 = _estimate(player["elo"]), _estimate(player["club24"])
        lines.append(f"{player['name']:<{width}}  {elo:<22}{club24:<24}{player['paper'] or '-'}")
    lines += ["", f"A ply is worth {_estimate(result['elo_per_ply'])} Elo."]
    for cost in result["costs"]:
        plies = f", or {_estimate(cost['plies'])} plies" if cost["plies"] else ""
        lines.append(
            f"{cost['weights']} instead of {cost['against']} costs "
            f"{_estimate(cost['elo'])} Elo{plies}."
        )
    lines += _equilibrium(result["equilibrium"])
    anchor = result["anchor"]
    lines.append(
        f"{result['games']} games. {anchor['name']} is fixed at {anchor['rating']} for comparison: "
        "it is not a measured Shogi Club 24 rating."
    )
    return "\n".join(lines)


def _equilibrium(found: dict[str, Any]) -> list[str]:
    mix = ", ".join(f"{name} {share:.0%}" for name, share in found["mix"].items())
    cycles = found["cycles"]
    lines = [f"Equilibrium of the matches: {mix}. Cycles of three: {len(cycles)}."]
    for cycle in cycles[:CYCLES_SHOWN]:
        chain = " > ".join([*cycle["players"], cycle["players"][0]])
        lines.append(f"  {chain}, each scoring at least {min(cycle['scores']):.0%}")
    return lines


def _estimate(figure: dict[str, float]) -> str:
    return f"{figure['value']} ({figure['low']} to {figure['high']})"
