"""Turning one knob of a player until it scores 50% against another.

Halving an interval would trust each short match too much. Instead every game so far updates a
logistic curve of score against setting, and the next round is played where that crosses 50%.
"""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arena.game import enter
from engine.arena.match import match_plans, points_of
from engine.arena.runner import Arena
from engine.arena.score import Estimate
from engine.errors import EngineError
from engine.players.conventions import Conventions
from engine.players.seeds import derive_seed
from engine.players.spec import (
    OPTION_PREFIX,
    RANGES,
    MimicSpec,
    PlayerSpec,
    SearchSpec,
    with_setting,
)

ROUNDS = 10
# Places on the knob's travel, on which 0 is its low end and 1 its high end. The crossing may lie
# beyond either, and the result then says so.
CROSSINGS = np.linspace(-0.5, 1.5, 2001)
# How much the log-odds of a win may change over the whole travel.
STEEPNESSES = np.geomspace(1, 30, 25)
FIRST_PLACES = (0.3, 0.7)


@dataclass(frozen=True, slots=True)
class Knob:
    name: str
    low: float
    high: float
    # +1 if turning it up makes the player stronger, -1 if weaker, 0 if that is not known.
    effect: int
    logarithmic: bool = False
    decimals: int = 0

    def value_at(self, place: float) -> float:
        place = min(max(place, 0), 1)
        if self.logarithmic:
            return round(self.low * (self.high / self.low) ** place, self.decimals)
        return round(self.low + (self.high - self.low) * place, self.decimals)

    def place_of(self, value: float) -> float:
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


KNOBS = {
    knob.name: knob
    for knob in (
        Knob("depth", 1, 6, +1, decimals=2),
        Knob("noise", 0, 1500, -1),
        Knob("nodes", 30, 100_000, +1, logarithmic=True),
        Knob("seconds", 0.001, 1, +1, logarithmic=True, decimals=3),
        Knob("rating", RANGES["rating"].low, RANGES["rating"].high, +1),
        Knob("temperature", 0, 2, -1, decimals=2),
    )
}


@dataclass(frozen=True, slots=True)
class Trial:
    value: float
    games: int
    points: float


@dataclass(frozen=True)
class Calibration:
    player: PlayerSpec
    opponent: PlayerSpec
    knob: Knob
    seed: int
    setting: Estimate
    # False if equal strength seems to lie beyond the knob's range.
    reached: bool
    trials: list[Trial]

    def to_dict(self) -> dict[str, Any]:
        return {
            "player": str(self.player),
            "opponent": str(self.opponent),
            "knob": self.knob.name,
            "value": self.setting.value,
            "low": self.setting.low,
            "high": self.setting.high,
            "reached": self.reached,
            "seed": self.seed,
            "trials": [
                {"value": trial.value, "games": trial.games, "score": trial.points / trial.games}
                for trial in self.trials
            ],
        }


def choose_knob(spec: PlayerSpec, name: str | None, limits: tuple[float, float] | None) -> Knob:
    """The named knob, or else the one that the player is known by."""
    name = name or _usual_knob(spec)
    if name in KNOBS:
        usual = KNOBS[name]
        low, high = limits or (usual.low, usual.high)
        knob = Knob(name, low, high, usual.effect, usual.logarithmic, usual.decimals)
    elif not name.startswith(OPTION_PREFIX):
        raise EngineError(f"no knob {name!r}; there are {', '.join(KNOBS)} and {OPTION_PREFIX}NAME")
    elif limits:
        knob = Knob(name, *limits, effect=0)
    else:
        raise EngineError(f"give the --range over which to turn {name}")
    if not knob.low < knob.high:
        raise EngineError(f"the range of {name} must go from a lower value to a higher one")
    for end in (knob.low, knob.high):
        with_setting(spec, name, end)
    return knob


def calibrate(
    arena: Arena,
    spec: PlayerSpec,
    opponent: PlayerSpec,
    knob: Knob,
    games: int,
    seed: int,
    conventions: Conventions | None = None,
) -> Calibration:
    conventions = conventions or Conventions()
    rival = enter(opponent)
    trials: list[Trial] = []
    for index, size in enumerate(round_sizes(games)):
        value = next_value(knob, trials)
        entrant = enter(with_setting(spec, knob.name, value))
        plans = match_plans(entrant, rival, derive_seed(seed, "round", index), conventions)
        points = points_of(arena.play(list(itertools.islice(plans, size))))
        trials.append(Trial(value, size, sum(points)))
    place = locate(knob, trials)
    setting = Estimate(*map(knob.value_at, (place.value, place.low, place.high)))
    player = with_setting(spec, knob.name, setting.value)
    return Calibration(player, opponent, knob, seed, setting, 0 <= place.value <= 1, trials)


def round_sizes(games: int) -> list[int]:
    """Even numbers, so that each opening is played with both colours."""
    pairs, extra = divmod(math.ceil(games / 2), ROUNDS)
    return [2 * size for index in range(ROUNDS) if (size := pairs + (index < extra))]


def next_value(knob: Knob, trials: list[Trial]) -> float:
    """The first rounds lie apart, to learn the curve's slope."""
    if len(trials) < len(FIRST_PLACES):
        return knob.value_at(FIRST_PLACES[len(trials)])
    return knob.value_at(locate(knob, trials).value)


def locate(knob: Knob, trials: list[Trial]) -> Estimate:
    """The posterior median and 95% interval of the place where the score is 50%."""
    signs = [knob.effect] if knob.effect else [1, -1]
    slopes = np.outer(signs, STEEPNESSES).reshape(-1, 1)
    log_likelihood = np.zeros((len(slopes), len(CROSSINGS)))
    for trial in trials:
        log_odds = slopes * (knob.place_of(trial.value) - CROSSINGS)
        log_likelihood += trial.points * log_odds - trial.games * np.logaddexp(0, log_odds)
    cumulative = np.exp(log_likelihood - log_likelihood.max()).sum(axis=0).cumsum()
    places = np.searchsorted(cumulative / cumulative[-1], [0.5, 0.025, 0.975])
    return Estimate(*CROSSINGS[places].tolist())


def _usual_knob(spec: PlayerSpec) -> str:
    if isinstance(spec, MimicSpec):
        return "rating"
    if isinstance(spec, SearchSpec) and spec.noise:
        return "noise"
    return "depth" if spec.depth else "nodes" if spec.nodes else "seconds"
