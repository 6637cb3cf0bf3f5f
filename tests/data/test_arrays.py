import tracemalloc
import zipfile

import h5py
import numpy as np
import pytest
from scipy.io import savemat

from tactiled.data.dataset import Dataset
from tactiled.data.load import load, stream
from tactiled.data.options import DataOptions
from tactiled.data.samples import load_samples, one_per_touch
from tactiled.errors import DataError

FRAMES = np.random.default_rng(0).integers(0, 255, (6, 4, 5)).astype(np.uint8)
LABELS = ["cup", "ball", "clé"] * 2


def save_hdf5(path):
    with h5py.File(path, "w") as file:
        file["run/pressure"], file["run/label"] = FRAMES, LABELS


def save_matlab_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["frames"] = np.moveaxis(FRAMES, 0, -1).T
        for row, label in enumerate(LABELS):
            file[f"#refs#/{row}"] = np.array([[ord(letter)] for letter in label], np.uint16)
            file[f"#refs#/{row}"].attrs["MATLAB_class"] = np.bytes_("char")
        file.create_dataset(
            "labels", data=[[file[f"#refs#/{row}"].ref for row in range(6)]], dtype=h5py.ref_dtype
        )
        file["frames"].attrs["MATLAB_class"], file["labels"].attrs["MATLAB_class"] = map(
            np.bytes_, ("uint8", "cell")
        )


SAVERS = {
    "plain.npz": lambda path: np.savez(path, frames=FRAMES, labels=LABELS),
    "fortran.npz": lambda path: np.savez_compressed(path, X=np.asfortranarray(FRAMES, ">f8"), y=LABELS),
    "first.mat": lambda path: savemat(path, {"frames": FRAMES, "labels": LABELS}),
    "last.mat": lambda path: savemat(
        path, {"s": {"p": np.moveaxis(FRAMES, 0, -1), "label": np.array(LABELS, object)}}
    ),
    "new.mat": save_matlab_73,
    "nested.h5": save_hdf5,
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_array_format_gives_the_same_data_also_from_a_zip(tmp_path, name):
    SAVERS[name](tmp_path / name)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(tmp_path / name, name)
    for path in (name, "all.zip"):
        data = load([tmp_path / path])
        assert np.array_equal(data.frames[:, 0], FRAMES) and data.frames.dtype == np.float32
        assert data.labels.tolist() == LABELS


@pytest.mark.parametrize("name", SAVERS)
def test_a_cut_file_is_refused_by_name(tmp_path, name):
    SAVERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(DataError, match=f"{name}: damaged"):
        load([path])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"frames": FRAMES, "labels": LABELS[:4] * 2}, "6 frames but 8 labels"),
        ({"frames": FRAMES, "labels": np.array(LABELS, object)}, "pickled"),
        ({"frames": np.where(np.arange(6)[:, None, None] == 2, np.nan, FRAMES)}, "frame 3 holds NaN"),
        ({"left": FRAMES, "right": FRAMES}, "--values.*left, right"),
        ({"frames": FRAMES[:0]}, "no frames"),
        ({"frames": FRAMES, "tactiled_version": 2}, "newer tactiled"),
    ],
)
def test_bad_arrays_are_refused_with_their_cause(tmp_path, arrays, message):
    np.savez(tmp_path / "data.npz", **arrays)
    with pytest.raises(DataError, match=message):
        load([tmp_path / "data.npz"])


def test_a_matlab_array_whose_time_axis_is_unclear_needs_a_shape(tmp_path):
    savemat(tmp_path / "data.mat", {"p": FRAMES})
    with pytest.raises(DataError, match="--shape 4x5 or --shape 6x4"):
        load([tmp_path])
    assert np.array_equal(load([tmp_path], DataOptions(shape=(1, 6, 4))).frames[2, 0], FRAMES[..., 2])


def test_files_that_disagree_are_not_mixed(tmp_path):
    np.savez(tmp_path / "a.npz", frames=FRAMES, units="KPa")
    np.save(tmp_path / "b.npy", FRAMES)
    with pytest.raises(DataError, match=r"no stated unit.*--units"):
        load([tmp_path])
    assert np.allclose(load([tmp_path], DataOptions(units="Pa")).frames[6:, 0], FRAMES / 1000)
    np.save(tmp_path / "b.npy", FRAMES[:, :3])
    with pytest.raises(DataError, match=r"3x5, but those of .*a.npz are 4x5"):
        load([tmp_path])


def test_streaming_holds_a_small_part_of_a_large_file(tmp_path):
    np.savez_compressed(tmp_path / "large.npz", frames=np.broadcast_to(np.uint8(1), (16_000, 64, 64)))
    tracemalloc.start()
    frames = sum(len(piece) for piece in stream([tmp_path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert frames == 16_000 and peak < 0.2 * 16_000 * 64 * 64 * 4


def touches(rest, sign=1):
    """Three touches of 1 s, each ramping up to 100, 200 or 300 on a taxel of its own."""
    times = np.arange(100) / 100
    frames = np.zeros((3, 100, 1, 3, 3), np.float32)
    for touch in range(3):
        frames[touch, :, 0, touch, 0] = sign * 100 * (touch + 1) * (times * 10 - 1).clip(0, 1)
    return {
        "frames": frames.reshape(-1, 1, 3, 3) + rest,
        "touches": np.repeat([7, 3, 5], 100),
        "times": np.tile(times, 3),
    }


@pytest.mark.parametrize(("rest", "sign"), [(0, 1), (500, 1), (500, -1)])
def test_a_touch_gives_its_settled_frame_less_the_rest_level(rest, sign):
    samples = one_per_touch(Dataset(**touches(rest, sign)))
    assert samples.touches.tolist() == [7, 3, 5]
    assert np.allclose(samples.frames[:, 0, :, 0], sign * np.diag([100, 200, 300]))
    assert samples.rest is None if rest == 0 else (samples.rest == rest).all()


def test_touches_that_begin_pressed_keep_their_picture():
    arrays = touches(500)
    held = Dataset(**arrays).take(arrays["times"] > 0.5)
    assert one_per_touch(held).frames.max(axis=(1, 2, 3)).tolist() == [600, 700, 800]


def test_shuffled_frames_and_repeated_touch_numbers_still_give_whole_touches(tmp_path):
    order = np.random.default_rng(0).permutation(300)
    for name in ("a", "b"):
        np.savez(tmp_path / name, **{key: part[order] for key, part in touches(0).items()})
    samples = load_samples([tmp_path])
    assert len(set(samples.touches)) == 6
    assert sorted(samples.frames.max(axis=(1, 2, 3))) == [100, 100, 200, 200, 300, 300]


def test_times_that_are_not_seconds_are_refused():
    arrays = touches(0)
    with pytest.raises(DataError, match="not seconds"):
        one_per_touch(Dataset(**arrays | {"times": arrays["times"] * 1000}))
