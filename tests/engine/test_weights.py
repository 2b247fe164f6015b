import io
import json
import zipfile

import numpy as np
import pytest

from engine.files.container import WeightsError
from engine.weights import FOLDER, SHIPPED, load_weights


def saved(array):
    np.save(buffer := io.BytesIO(), array, allow_pickle=True)
    return buffer.getvalue()


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_weights_are_small_and_say_how_they_were_learned(name):
    metadata = load_weights(name).metadata
    assert (FOLDER / f"{name}.npz").stat().st_size < 8_000_000
    assert (metadata["format"], metadata["version"]) == ("shogi-turing weights", 1)
    assert metadata["corpus"]["sources"]
    assert metadata["validation"]["matched"] > metadata["curve"][0]["matched"]


@pytest.mark.parametrize(
    ("member", "content", "cause"),
    [
        ("header.json", json.dumps({"format": "shogi-turing weights", "version": 2}), "upgrade"),
        ("header.json", json.dumps({"format": "other"}), "another format"),
        ("header.json", "{", "damaged"),
        ("pairs.npy", saved(np.zeros(5)), "shape"),
        ("piece_values.npy", saved(np.array([{}] * 16)), "not numbers"),
        ("piece_values.npy", saved(np.full(16, np.nan)), "not finite"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_by_name(tmp_path, member, content, cause):
    path = tmp_path / "bad.npz"
    with zipfile.ZipFile(FOLDER / "r800.npz") as good, zipfile.ZipFile(path, "w") as bad:
        for name in good.namelist():
            bad.writestr(name, content if name == member else good.read(name))
    with pytest.raises(WeightsError, match=f"bad.npz.*{cause}"):
        load_weights(path)


def test_a_cut_or_missing_file_is_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes((FOLDER / "r800.npz").read_bytes()[:100_000])
    with pytest.raises(WeightsError, match="damaged"):
        load_weights(tmp_path / "cut.npz")
    with pytest.raises(WeightsError, match="standard, r1300, r800"):
        load_weights("r1200")
