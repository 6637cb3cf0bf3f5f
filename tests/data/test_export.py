import csv
from pathlib import Path

import numpy as np
import pytest

from tactiled.data import export
from tactiled.data.dataset import Dataset
from tactiled.data.load import load
from tactiled.data.samples import load_samples
from tactiled.errors import DataError

RECORDING = Path(__file__).parent / "recording-format-1"
AWKWARD = ["=1+1", "'@cup", "../../up", 'a "b", c', "clé 🔑", "README"]


@pytest.mark.parametrize("name", ["out.csv", "out.npz"])
def test_an_exported_recording_trains_on_the_same_samples(tactile, tmp_path, name):
    tactile("export", RECORDING, "-o", tmp_path / name)
    original, again = load_samples([RECORDING]), load_samples([tmp_path / name])
    np.testing.assert_allclose(again.frames, original.frames, rtol=0.01, atol=0.2)
    assert (again.labels.tolist(), again.groups.tolist()) == (
        original.labels.tolist(),
        original.groups.tolist(),
    )
    assert again.units == "kPa" and (name == "out.csv" or again.signature == original.signature)


def test_field_3_images_share_one_scale(tactile, tmp_path):
    tactile("export", RECORDING, "--per-touch", "-o", tmp_path / "images")
    original, again = load_samples([RECORDING]), load([tmp_path / "images"])
    order = np.argsort(original.labels, kind="stable")
    assert len(set(original.frames.max(axis=(1, 2, 3)).round(-1))) > 1
    np.testing.assert_allclose(again.frames, original.frames[order], atol=0.01)
    assert (again.units, again.labels.tolist()) == ("kPa", original.labels[order].tolist())


@pytest.mark.parametrize("size", [1e-6, 1, 1e9])
@pytest.mark.parametrize("shape", [(1, 16, 16), (5, 5, 5), (3, 1, 24), (1, 7, 1)])
def test_values_and_shapes_survive_csv(tmp_path, shape, size):
    frames = (np.random.default_rng(0).normal(size=(3, *shape)) * size).astype(np.float32)
    export.write_csv([Dataset(frames)], tmp_path / "out.csv")
    np.testing.assert_allclose(load([tmp_path]).frames, frames, atol=1e-6 * size)


def test_labels_stay_text_in_spreadsheets_and_paths(tmp_path):
    data = Dataset(np.ones((len(AWKWARD), 2, 2, 3), np.float32), np.array(AWKWARD))
    export.write_csv([data], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert not any(row["label"].startswith(("=", "@")) for row in csv.DictReader(file))
    assert load([tmp_path / "out.csv"]).labels.tolist() == AWKWARD
    export.write_images([data], tmp_path / "images", white=1)
    assert len(list(tmp_path.glob("images/*/*.png"))) == len(AWKWARD)
    again = load([tmp_path / "images"])
    assert sorted(again.labels) == sorted(AWKWARD) and again.frames.shape == data.frames.shape


def test_nothing_is_overwritten_unasked(tactile, tmp_path):
    (target := tmp_path / "out.csv").write_text("mine")
    assert "--force" in tactile("export", RECORDING, "-o", target, fails=True).stderr
    assert "new or empty" in tactile("export", RECORDING, "-o", tmp_path, fails=True).stderr
    assert target.read_text() == "mine"
    tactile("export", RECORDING, "-o", target, "--force", "--per-touch")
    assert len(load([target])) == 4


@pytest.mark.parametrize(
    "write", [export.write_csv, export.write_npz, lambda *given: export.write_images(*given, 1)]
)
def test_a_failed_export_leaves_nothing(tmp_path, write):
    def pieces():
        yield Dataset(np.ones((2, 1, 2, 2), np.float32))
        raise DataError("damaged")

    with pytest.raises(DataError):
        write(pieces(), tmp_path / "out")
    assert not list(tmp_path.iterdir())
