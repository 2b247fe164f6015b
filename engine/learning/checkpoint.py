"""What lets an interrupted training go on."""

import hashlib
import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from engine.files.container import Container
from engine.learning.settings import TrainingError

SECONDS_BETWEEN_SAVES = 60

_FORMAT = Container("shogi-turing training checkpoint", 1)


class OtherRunError(TrainingError):
    """The checkpoint that is there belongs to other games or settings."""


class Checkpoint:
    """A file beside the output, for the one run that `identity` describes."""

    def __init__(self, out: Path, *identity: object) -> None:
        if out.is_dir():
            raise TrainingError(f"{out} is a folder; name the file to write")
        out.parent.mkdir(parents=True, exist_ok=True)
        self._path = out.with_name(out.name + ".checkpoint")
        self._run = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
        self._saved_at = time.monotonic()

    def restore(self, arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
        """Fill the arrays and return what was saved beside them; nothing if there is no file."""
        if not self._path.exists():
            return {}
        shapes = {name: array.shape for name, array in arrays.items()}
        header, saved = _FORMAT.read(self._path.read_bytes(), str(self._path), shapes)
        if header.get("run") != self._run:
            raise OtherRunError(
                f"{self._path} is from an unfinished training with other games or settings: "
                "repeat that command to finish it, or delete the file"
            )
        for name, array in arrays.items():
            array[...] = saved[name]
        return header["state"]

    def save_if_due(self, state: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        if time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES:
            _FORMAT.write(self._path, {"run": self._run, "state": state}, arrays, compress=False)
            self._saved_at = time.monotonic()

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
