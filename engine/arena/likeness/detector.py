"""The machine judge: can a classifier tell a player's games from people's?"""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arena.likeness import bootstrap
from engine.arena.likeness.settings import LikenessSettings
from engine.arena.likeness.traits import FAMILIES, FEWEST_PLIES, TRAITS
from engine.learning.examples import in_band
from engine.learning.split import person_of, split_of
from engine.rules.record import START_SFEN, Record

FOLDS = 5
MOST_HUMAN_SIDES = 600
_SIDES_OF_ONE_PERSON = 3
_GIVEAWAYS = 5


@dataclass(frozen=True)
class Side:
    """One colour's play in one game. A group's sides are never split between folds."""

    moves: tuple[str, ...]
    colour: int
    group: str


def human_sides(records: Iterable[Record], settings: LikenessSettings) -> list[Side]:
    """From games between two people, since a program changes how its opponent's game goes."""
    is_in_band = in_band(settings.rating, unrated=True)
    sides = [
        Side(record.moves, colour, person_of(record, colour))
        for record in records
        if record.start_sfen == START_SFEN and len(record.moves) >= FEWEST_PLIES
        if settings.is_person(record.black) and settings.is_person(record.white)
        for colour, player in enumerate((record.black, record.white))
        if is_in_band(player) and split_of(person_of(record, colour)) in settings.splits
    ]
    random.Random(settings.seed).shuffle(sides)
    taken: Counter[str] = Counter()
    kept = []
    for side in sides:
        taken[side.group] += 1
        if taken[side.group] <= _SIDES_OF_ONE_PERSON:
            kept.append(side)
    return kept[:MOST_HUMAN_SIDES]


def selfplay_sides(games: Iterable[Record]) -> list[Side]:
    return [
        Side(game.moves, colour, f"game {number}")
        for number, game in enumerate(games)
        if len(game.moves) >= FEWEST_PLIES
        for colour in (0, 1)
    ]


def enough(sides: list[Side]) -> bool:
    return len({side.group for side in sides}) >= FOLDS


def verdict(people: list[Side], played: list[Side], traits: np.ndarray) -> dict[str, Any]:
    """`traits` has a row for each of the people's sides, then for each of the player's."""
    is_player = np.arange(len(traits)) >= len(people)
    groups = np.array(
        [f"{index >= len(people)} {side.group}" for index, side in enumerate(people + played)]
    )

    def auc_with(names: Iterable[str]) -> bootstrap.Interval:
        columns = [TRAITS.index(name) for name in names]
        suspicion = _cross_validated(traits[:, columns], is_player, groups)
        found = bootstrap.estimate(groups, lambda weights: _auc(suspicion, is_player, weights))
        return bootstrap.widen_auc(found, len(played), len(people))

    alone = [_auc(column, is_player, np.ones(len(traits))) for column in traits.T]
    telling = sorted(range(len(TRAITS)), key=lambda column: -abs(alone[column] - 0.5))
    return {
        "human_sides": len(people),
        "player_sides": len(played),
        "auc": auc_with(TRAITS),
        "families": {name: auc_with(family) for name, family in FAMILIES.items()},
        "giveaways": [
            {
                "trait": TRAITS[column],
                "auc": max(alone[column], 1 - alone[column]),
                "player": float(traits[is_player, column].mean()),
                "human": float(traits[~is_player, column].mean()),
            }
            for column in telling[:_GIVEAWAYS]
        ],
    }


def _cross_validated(traits: np.ndarray, is_player: np.ndarray, groups: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    classifier = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, class_weight="balanced"))
    folds = StratifiedGroupKFold(FOLDS)
    return cross_val_predict(
        classifier, traits, is_player, groups=groups, cv=folds, method="decision_function"
    )


def _auc(values: np.ndarray, is_player: np.ndarray, weights: np.ndarray) -> float:
    """The chance that a side of the player's has the higher value, with ties as a half."""
    higher = np.sign(values[is_player, None] - values[~is_player]) / 2 + 0.5
    ours, theirs = weights[is_player], weights[~is_player]
    return float(ours @ higher @ theirs / (ours.sum() * theirs.sum()))
