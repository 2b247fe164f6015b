"""The file that holds the mimic's network and the weights of its check."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from engine.files.container import Format, WeightsError
from engine.mimic import check
from engine.mimic.features import ROWS
from engine.mimic.network import HIDDEN, RATING_TERMS
from engine.weights import FOLDER, Weights, load_weights

SHIPPED_MODEL = FOLDER / "mimic.npz"
# Its search values come from an evaluation that never saw the moves it learns from.
EVALUATION = "standard"

_FORMAT = Format("shogi-turing mimic", 1)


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
    load_model.cache_clear()


@lru_cache(maxsize=2)
def load_model(path: Path = SHIPPED_MODEL) -> Model:
    data = path.read_bytes()
    shapes = {"table": (ROWS + RATING_TERMS, HIDDEN), "check": check.SHAPE}
    metadata, arrays = _FORMAT.read(data, str(path), shapes)
    weights = load_weights(EVALUATION)
    if metadata.get("evaluation_sha256") != weights.sha256:
        raise WeightsError(f"{path}: learned with other {EVALUATION} weights than those installed")
    digest = hashlib.sha256(data).hexdigest()
    return Model(arrays["table"], arrays["check"], weights, digest, metadata)
