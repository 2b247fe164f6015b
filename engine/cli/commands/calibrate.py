import json
import re
from typing import Annotated, Any

import typer

from engine.cli import playing
from engine.errors import EngineError
from engine.players import parse_player

_RANGE = re.compile(r"\s*(-?\d*\.?\d+)\s*[-–]\s*(-?\d*\.?\d+)\s*")


def command(
    player: Annotated[str, typer.Argument(help=playing.PLAYER_HELP)],
    opponent: Annotated[str, typer.Argument(help="The player to equal.")] = "depth-only",
    knob: Annotated[
        str | None,
        typer.Option(
            help="depth, noise, nodes, seconds, rating, temperature, or option.NAME.",
            show_default="noise if it has any, a mimic's rating, or else its limit",
        ),
    ] = None,
    limits: Annotated[
        str | None, typer.Option("--range", metavar="LOW-HIGH", help="How far the knob may turn.")
    ] = None,
    games: Annotated[int, typer.Option(min=4, help="In all, over ten rounds.")] = 400,
    seed: playing.Seed = 0,
    as_json: playing.Json = False,
    out: playing.Out = None,
    book: playing.BookFile = None,
    resignation: playing.ResignationFile = None,
    resign: playing.Resign = True,
    workers: playing.Workers = None,
    scheduler: playing.Scheduler = None,
) -> None:
    """Turn one knob of PLAYER until it scores 50% against OPPONENT."""
    spec, rival = parse_player(player), parse_player(opponent)

    from engine.arena.calibration import calibrate, choose_knob, round_sizes
    from engine.players.conventions import load_conventions

    dial = choose_knob(spec, knob, _read_range(limits) if limits else None)
    conventions = load_conventions(book, resignation, resign)
    with playing.arena_with_progress(sum(round_sizes(games)), workers, scheduler, out) as arena:
        result = calibrate(arena, spec, rival, dial, games, seed, conventions).to_dict()
    print(json.dumps(result) if as_json else _report(result))
    if result["reached"]:
        playing.say("Confirm it with `match`, on another seed.")
    else:
        playing.say(
            f"Warning: no {dial.name} from {dial.low:g} to {dial.high:g} seems to give 50%. "
            "This is the nearest: widen --range, or turn another knob."
        )


def _read_range(text: str) -> tuple[float, float]:
    if not (match := _RANGE.fullmatch(text)):
        raise EngineError(f"--range {text!r}: write two numbers, as in 2-4.5")
    return float(match[1]), float(match[2])


def _report(result: dict[str, Any]) -> str:
    trials = [
        f"{trial['value']:>12g} {trial['games']:>6} {trial['score']:>6.0%}"
        for trial in result["trials"]
    ]
    setting = f"{result['value']:g} (95%: {result['low']:g} to {result['high']:g})"
    heading = f"{result['knob']:>12}  games  score"
    return "\n".join([heading, *trials, f"{result['knob']} = {setting}", result["player"]])
