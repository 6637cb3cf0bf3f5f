import shutil

import numpy as np
import pytest
from PIL import Image

from tactiled.data.load import load
from tactiled.data.options import DataOptions
from tactiled.data.samples import load_samples
from tactiled.errors import DataError


def draw(folder, *names):
    for level, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (5, 4), level).save(folder / name, "PNG")
    return folder


def test_folders_name_the_classes_and_clutter_is_skipped(tmp_path):
    folder = draw(
        tmp_path / "set", "ball/2.png", "ball/10.PNG", "cup/1.png", "__MACOSX/cup/._1.png", "cup/.x.png"
    )
    (folder / "README.txt").write_text("Pictures")
    for path in (folder, shutil.make_archive(folder, "zip", folder), tmp_path):
        data = load([path])
        assert data.labels.tolist() == ["ball", "ball", "cup"]
        assert data.frames[:, 0, 0, 0].tolist() == [0, 1, 2] and data.groups is None
    assert len(load([folder, folder / "cup/1.png"])) == 3


def test_file_names_name_the_classes_in_one_folder(tmp_path):
    draw(tmp_path, "allen_key (1).png", "allen_key (2).png", "cup_01.png", "cup2.png")
    assert load([tmp_path]).labels.tolist() == ["allen_key", "allen_key", "cup", "cup"]


@pytest.mark.parametrize(
    ("form", "pattern"), [("{}_{}_1.png", "{group}_{label}_*"), ("{}/{}_1.png", "{group}/{label}_*")]
)
def test_a_name_with_two_candidates_asks_which_is_the_label(tmp_path, form, pattern):
    draw(tmp_path, *(form.format(person, pose) for person in ("ann", "bob") for pose in ("lean", "sit")))
    assert load([tmp_path]).labels is None
    with pytest.raises(DataError, match="--label-from") as refusal:
        load([tmp_path], labelled=True)
    assert pattern in str(refusal.value)
    data = load([tmp_path], DataOptions(label_from=pattern))
    assert (data.labels.tolist(), data.groups.tolist()) == (["lean", "sit"] * 2, ["ann", "ann", "bob", "bob"])


def test_the_frames_of_one_take_are_one_group(tmp_path):
    for name in ("cup1", "cup2", "ball1"):
        np.save(tmp_path / name, np.ones((3, 4, 4)))
    assert np.unique(load([tmp_path]).groups, return_counts=True)[1].tolist() == [3, 3, 3]
    assert load([tmp_path], DataOptions(group_from="none")).groups is None


def test_deep_images_keep_their_values_and_heat_maps_are_refused(tmp_path):
    Image.fromarray(np.full((4, 5), 40_000, np.uint16)).save(tmp_path / "a.png")
    assert (load([tmp_path]).frames == 40_000).all()
    Image.new("RGB", (5, 4), "red").save(tmp_path / "a.png")
    with pytest.raises(DataError, match="is in colour"):
        load([tmp_path])


def test_missing_and_empty_paths_are_named(tmp_path):
    with pytest.raises(DataError, match="holds no recordings"):
        load([tmp_path])
    with pytest.raises(DataError, match="absent: no such file"):
        load([tmp_path / "absent"])


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("taislab-22/28x50.npz", (1100, 1, 28, 50), 22),
        ("taislab-22/16x16-kpa.npz", (1100, 1, 16, 16), 22),
        ("taislab-22/Tactile_Images_Dataset.zip", (1100, 1, 28, 50), 22),
        ("biotac-51", (5831, 3, 1, 24), 51),
        ("icub-10", (200, 5, 1, 12), 10),
        ("schunk-5", (51, 6, 14, 6), 5),
        ("cushion-7", (515, 1, 9, 9), 0),
        ("formats/grid_one_frame.txt", (1, 1, 64, 27), 0),
        ("formats/rosbag_export.csv", (20, 5, 1, 24), 0),
        ("formats/tekscan_movie.asf", (205, 1, 60, 21), 0),
    ],
)
def test_public_data_loads_as_it_is(public_data, name, shape, classes):
    data = load_samples([public_data / name])
    assert data.frames.shape == shape
    assert len(set(() if data.labels is None else data.labels)) == classes


def test_the_published_images_are_the_published_array(public_data):
    images, array = (
        load([public_data / "taislab-22" / name]) for name in ("Tactile_Images_Dataset.zip", "28x50.npz")
    )
    assert np.array_equal(images.frames, array.frames) and np.array_equal(images.labels, array.labels)
