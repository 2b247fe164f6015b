"""The file that holds a mimic: its two networks, its check, and people to play as."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured

from engine.files.container import Container, WeightsError
from engine.files.versions import Document
from engine.learning.examples import PHASES
from engine.mimic import check, leanings, reflection
from engine.mimic.facts import ROWS
from engine.mimic.names import DEFAULT_MODEL, SHIPPED_MODELS
from engine.mimic.network import HIDDEN, RATING_TERMS
from engine.mimic.person import PERSON
from engine.mimic.reflection import Reflection
from engine.weights import FOLDER, Weights, load_weights

# Its search values come from an evaluation that never saw the moves it learns from.
EVALUATION = "standard"
PEOPLE = 8192


class Temper(NamedTuple):
    """What makes drawn moves as sound as people's, and the rating a dial of strength."""

    # How many times the check's weights count, by phase.
    opening_caution: float = 4.5
    middlegame_caution: float = 2.0
    ending_caution: float = 2.1
    # A strong player's surprising moves are often insights, but a draw can only copy the surprise.
    # So each 500 points above 1300 sharpen the draw this much, and each 500 below flatten it.
    sharpening: float = 1.2
    # Caution grows this much with each 500 above 1300, so that the dial reaches the other players.
    growing_caution: float = 1.5
    # What the temperature is divided by, in each phase. A whim early on upsets the whole game.
    opening_sharpness: float = 1.0
    middlegame_sharpness: float = 1.0
    ending_sharpness: float = 1.0
    # How many times the difference between the drawn person and anyone counts.
    resolve: float = 1.0

    def of_phase(self, phase: int) -> tuple[float, float]:
        """The caution and the sharpness."""
        name = PHASES[phase]
        return getattr(self, f"{name}_caution"), getattr(self, f"{name}_sharpness")


@dataclass(frozen=True, eq=False)
class Model:
    # The glance's.
    table: np.ndarray
    # None in a file of version 1, which plays from a glance and as nobody in particular.
    reflection: Reflection | None
    people: np.ndarray
    check: np.ndarray
    leanings: np.ndarray
    temper: Temper
    weights: Weights
    sha256: str
    metadata: dict[str, Any]


_SHAPES = {
    "table": (ROWS + RATING_TERMS, HIDDEN),
    "people": (PEOPLE, PERSON.itemsize),
    "check": check.SHAPE,
    "leanings": leanings.SHAPE,
    "temper": (len(Temper._fields),),
} | {f"reflection_{name}": shape for name, shape in reflection.SHAPES.items()}


def _from_version_1(document: Document) -> Document:
    old = document["arrays"]
    arrays = {name: np.zeros(shape, np.int8) for name, shape in _SHAPES.items()} | {
        "table": old["table"],
        "check": np.vstack([old["check"], np.zeros((2, check.SHAPE[1]))]),
        "temper": np.array(Temper()),
    }
    return document | {"arrays": arrays}


_FORMAT = Container("shogi-turing mimic", 2, {1: _from_version_1})


def save_model(path: Path, model: Model) -> Model:
    """Returns the model as it is read back, with its hash."""
    assert model.reflection
    arrays = {
        "table": model.table,
        "people": structured_to_unstructured(np.resize(model.people, PEOPLE)),
        "check": model.check,
        "leanings": model.leanings,
        "temper": np.array(model.temper),
    } | {f"reflection_{name}": array for name, array in model.reflection._asdict().items()}
    _FORMAT.write(path, {"evaluation_sha256": model.weights.sha256, **model.metadata}, arrays)
    return load_model(path)


def load_model(name_or_path: str | Path = DEFAULT_MODEL) -> Model:
    path = FOLDER / f"{name_or_path}.npz" if name_or_path in SHIPPED_MODELS else Path(name_or_path)
    if not path.is_file():
        shipped = ", ".join(SHIPPED_MODELS)
        raise WeightsError(f"{name_or_path}: no such file, and not one of {shipped}")
    status = path.stat()
    return _load(path.resolve(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4)
def _load(path: Path, _modified: int, _size: int) -> Model:
    data = path.read_bytes()
    metadata, arrays = _FORMAT.read(data, str(path), _SHAPES)
    weights = load_weights(EVALUATION)
    if metadata.get("evaluation_sha256") != weights.sha256:
        raise WeightsError(f"{path}: learned with other {EVALUATION} weights than those installed")
    if not (arrays["temper"] > 0).all():
        raise WeightsError(f"{path}: damaged: its caution and sharpening must be above 0")
    second = [arrays[f"reflection_{name}"] for name in Reflection._fields]
    tables = (np.ascontiguousarray(table, np.int8) for table in second[:2])
    return Model(
        np.ascontiguousarray(arrays["table"], np.int16),
        Reflection(*tables, *second[2:]) if arrays["reflection_shallow_output"].any() else None,
        unstructured_to_structured(arrays["people"], PERSON),
        arrays["check"],
        arrays["leanings"],
        Temper(*arrays["temper"].tolist()),
        weights,
        hashlib.sha256(data).hexdigest(),
        metadata,
    )
