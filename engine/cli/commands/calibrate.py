import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.arena.knobs import POSITIONS, choose_knob
from engine.cli import playing
from engine.cli.learning import progress_bar, read_skipping
from engine.errors import EngineError
from engine.parallel import open_executor
from engine.players import parse_player

OPPONENT = "depth-only"

_RANGE = re.compile(r"\s*(-?\d*\.?\d+)\s*[-–]\s*(-?\d*\.?\d+)\s*")


def command(
    player: Annotated[str, typer.Argument(help=playing.PLAYER_HELP)],
    opponent: Annotated[
        str | None, typer.Argument(help="The player to equal in matches.", show_default=OPPONENT)
    ] = None,
    like: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="Instead, equal the accuracy of the people in these games."
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="With --like, a player to leave out.")
    ] = None,
    positions: Annotated[int, typer.Option(min=30, help="With --like, how many.")] = POSITIONS,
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
    """Turn one knob of PLAYER until it scores 50% against OPPONENT, or errs as people do."""
    if like and opponent:
        raise EngineError(f"give an opponent ({opponent}) or --like, not both")
    spec, rival = parse_player(player), parse_player(opponent or OPPONENT)
    dial = choose_knob(spec, knob, _read_range(limits) if limits else None)
    if like:
        from engine.arena.accuracy import calibrate_like, sides_to_equal

        sides = sides_to_equal(read_skipping(like), exclude or ())
        with progress_bar("Measuring") as advance, open_executor(workers, scheduler) as executor:
            result = calibrate_like(executor, spec, sides, dial, positions, seed, advance)
    else:
        from engine.arena.calibration import calibrate, round_sizes
        from engine.players.conventions import load_conventions

        conventions = load_conventions(book, resignation, resign)
        with playing.arena_with_progress(sum(round_sizes(games)), workers, scheduler, out) as arena:
            result = calibrate(arena, spec, rival, dial, games, seed, conventions).to_dict()
    print(json.dumps(result) if as_json else _report(result))
    if not result["reached"]:
        aim = "lose as much as these people" if like else "give 50%"
        playing.say(
            f"Warning: no {dial.name} from {dial.low:g} to {dial.high:g} seems to {aim}. "
            "This is the nearest: widen --range, or turn another knob."
        )
    elif like:
        playing.say("Equal accuracy is not equal results: `match` measures those.")
    else:
        playing.say("Confirm it with `match`, on another seed.")


def _read_range(text: str) -> tuple[float, float]:
    if not (match := _RANGE.fullmatch(text)):
        raise EngineError(f"--range {text!r}: write two numbers, as in 2-4.5")
    return float(match[1]), float(match[2])


def _report(result: dict[str, Any]) -> str:
    knob, trials = result["knob"], result["trials"]
    if "human_loss" in result:
        lines = [f"{knob:>12}  loss of a move, in {result['positions']} positions"]
        lines += [f"{each['value']:>12g}  {_estimate(each['loss'], '.0f')}" for each in trials]
        lines.append(f"{'people':>12}  {_estimate(result['human_loss'], '.0f')}")
    else:
        lines = [f"{knob:>12}  games  score"]
        lines += [
            f"{each['value']:>12g} {each['games']:>6} {each['score']:>6.0%}" for each in trials
        ]
    return "\n".join([*lines, f"{knob} = {_estimate(result, 'g')}", result["player"]])


def _estimate(figure: dict[str, Any], form: str) -> str:
    return f"{figure['value']:{form}} (95%: {figure['low']:{form}} to {figure['high']:{form}})"
