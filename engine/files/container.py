"""The file that holds learned numbers: a NumPy `.npz` with a JSON header, and never a pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import EngineError

_HEADER = "header.json"
_LARGEST_UNPACKED = 256 * 2**20


class WeightsError(EngineError):
    """A file of weights is missing, damaged, or of another kind or version."""


@dataclass(frozen=True)
class Format:
    name: str
    version: int

    def write(
        self,
        path: Path,
        header: Mapping[str, Any],
        arrays: Mapping[str, np.ndarray],
        compress: bool = True,
    ) -> None:
        """The same content gives the same bytes, and an interruption leaves the old file whole."""
        stamped = {"format": self.name, "version": self.version, **header}
        members = {_HEADER: json.dumps(stamped, indent=1).encode()}
        for name, array in arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[f"{name}.npy"] = buffer.getvalue()
        method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        partial = path.with_name(path.name + ".partial")
        with zipfile.ZipFile(partial, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, method)
        partial.replace(path)

    def read(
        self, data: bytes, source: str, shapes: Mapping[str, tuple[int, ...]]
    ) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The header, and the arrays named in `shapes`, which compiled code can then trust."""
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
                    raise ValueError("it unpacks to more than any such file can")
                header = json.loads(archive.read(_HEADER))
                self._check_stamp(header, source)
                arrays = {name: _read_array(archive, name, shape) for name, shape in shapes.items()}
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as e:
            raise WeightsError(f"{source}: not a {self.name} file, or damaged: {e}") from None
        return header, arrays

    def _check_stamp(self, header: Any, source: str) -> None:
        if not isinstance(header, dict) or header.get("format") != self.name:
            raise ValueError("its header names another format")
        if header.get("version") != self.version:
            raise WeightsError(
                f"{source}: format version {header.get('version')}, but this release reads "
                f"version {self.version}; upgrade shogi-turing"
            )


def _read_array(archive: zipfile.ZipFile, name: str, shape: tuple[int, ...]) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        np.lib.format.read_magic(member)
        stated, _, dtype = np.lib.format.read_array_header_1_0(member)
        if stated != shape or dtype.kind not in "iuf":
            raise ValueError(f"{name} is {dtype} of shape {stated}, not numbers of shape {shape}")
        member.seek(0)
        array = np.lib.format.read_array(member, allow_pickle=False)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds numbers that are not finite")
    return array
