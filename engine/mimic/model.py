"""The file that holds the mimic's network and the weights of its check."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from engine.files.container import Container, WeightsError
from engine.mimic import check
from engine.mimic.facts import ROWS
from engine.mimic.names import DEFAULT_MODEL, SHIPPED_MODELS
from engine.mimic.network import HIDDEN, RATING_TERMS
from engine.weights import FOLDER, Weights, load_weights

# Its search values come from an evaluation that never saw the moves it learns from.
EVALUATION = "standard"

_FORMAT = Container("shogi-turing mimic", 1)


@dataclass(frozen=True, eq=False)
class Model:
    table: np.ndarray
    check: np.ndarray
    weights: Weights
    sha256: str
    metadata: dict[str, Any]


def save_model(path: Path, table: np.ndarray, weights: np.ndarray, about: dict[str, Any]) -> None:
    header = {"evaluation_sha256": load_weights(EVALUATION).sha256, **about}
    _FORMAT.write(path, header, {"table": table, "check": weights})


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
    shapes = {"table": (ROWS + RATING_TERMS, HIDDEN), "check": check.SHAPE}
    metadata, arrays = _FORMAT.read(data, str(path), shapes)
    weights = load_weights(EVALUATION)
    if metadata.get("evaluation_sha256") != weights.sha256:
        raise WeightsError(f"{path}: learned with other {EVALUATION} weights than those installed")
    digest = hashlib.sha256(data).hexdigest()
    return Model(
        arrays["table"].astype(np.int16, order="C", copy=False),
        arrays["check"],
        weights,
        digest,
        metadata,
    )
