"""Import, export and recording, from tiny to large, beside the usual library call for each format.

The baselines only move numbers; ours also check them, and find the shape, labels and units.
"""

import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import scipy.io
from PIL import Image

from benchmarks.measure import Row, median_seconds
from tactiled.api.messages import Contact, Raw, Setup, decode, encode
from tactiled.data import export
from tactiled.data.dataset import Dataset
from tactiled.data.load import load, stream
from tactiled.data.recorder import Recorder
from tactiled.data.samples import load_samples
from tactiled.sensor.settings import Sensor

#: Frames and their side.
SIZES = ((10, 5), (100_000, 5), (20_000, 16), (2_000, 64))
LARGEST = (100_000, 64)
MOST_IMAGES = 2_000
Job = Callable[[], object]


def run() -> Iterator[Row]:
    for count, side in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            yield from _formats(Path(folder), _made_up(count, side))
    with tempfile.TemporaryDirectory() as folder:
        yield from _largest(Path(folder, "largest.npz"))
        yield from _recording(Path(folder, "recording"))


def _made_up(count: int, side: int) -> Dataset:
    rng = np.random.default_rng(side)
    frames = (rng.random((count, 1, side, side), np.float32) * 1200 - 900).clip(0).round(2)
    return Dataset(frames, np.char.add("object ", (np.arange(count) % 10).astype(str)))


def _formats(folder: Path, data: Dataset) -> Iterator[Row]:
    count, _, side, _ = data.frames.shape
    assert data.labels is not None
    frames, labels = data.frames[:, 0], data.labels

    def row(name: str, ours: Job, peer_name: str, peer: Job, frames_done: int = count) -> Row:
        ours_s, peer_s = (median_seconds(job, 5 if count < 100 else 1) for job in (ours, peer))
        baseline = f"{peer_name}: {1000 * peer_s:,.1f} ms"
        return Row(f"{name}, {frames_done:,} x {side}x{side}", 1000 * ours_s, "ms", "timed", baseline)

    def pandas_export() -> None:
        pd.DataFrame(frames.reshape(count, -1)).assign(label=labels).to_csv(folder / "peer.csv", index=False)

    csv, npz, hdf5, mat, movie = (folder / f"data.{suffix}" for suffix in ("csv", "npz", "h5", "mat", "asf"))
    yield row("export CSV", lambda: export.write_csv([data], csv), "pandas", pandas_export)
    yield row("import CSV", lambda: load([csv]), "pandas", lambda: pd.read_csv(csv))
    numpy_export = partial(np.savez_compressed, folder / "peer.npz", frames=frames, labels=labels)
    yield row("export NPZ", lambda: export.write_npz([data], npz), "NumPy", numpy_export)
    yield row("import NPZ", lambda: load([npz]), "NumPy", lambda: dict(np.load(npz)))
    if count in (SIZES[0][0], SIZES[1][0]):
        return
    with h5py.File(hdf5, "w") as file:
        file["frames"] = frames
    yield row("import HDF5", lambda: load([hdf5]), "h5py", lambda: h5py.File(hdf5)["frames"][:])
    scipy.io.savemat(mat, {"frames": frames})
    yield row("import MAT", lambda: load([mat]), "SciPy", lambda: scipy.io.loadmat(mat))

    few, images = data.take(slice(MOST_IMAGES)), folder / "images"
    levels = (few.frames[:, 0] * 200).astype(np.uint16)

    def pillow_export() -> None:
        for number, frame in enumerate(levels):
            Image.fromarray(frame).save(folder / f"{number}.png")

    def pillow_import() -> object:
        return np.array([np.asarray(Image.open(path)) for path in images.glob("*/*.png")])

    yield row(
        "export PNG", lambda: export.write_images([few], images, 300), "Pillow", pillow_export, len(few)
    )
    yield row("import PNG", lambda: load([images]), "Pillow", pillow_import, len(few))
    with movie.open("w") as text:
        text.write(f"DATA_TYPE MOVIE\nROWS {side}\nCOLS {side}\nASCII_DATA @@\n")
        for number, frame in enumerate(few.frames[:, 0], 1):
            np.savetxt(text, frame, "%g", ",", header=f"Frame {number}", comments="")
    loadtxt = partial(np.loadtxt, movie, delimiter=",", skiprows=4, comments="Frame")
    yield row("import Tekscan", lambda: load([movie]), "NumPy", loadtxt, len(few))


def _largest(path: Path) -> Iterator[Row]:
    count, side = LARGEST
    piece = _made_up(500, side)
    jobs: dict[str, Job] = {
        "export": lambda: export.write_npz([piece] * (count // len(piece)), path),
        "stream": lambda: sum(map(len, stream([path]))),
    }
    for name, job in jobs.items():
        tracemalloc.start()
        seconds = median_seconds(job, 1)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        title = f"{name} NPZ, {count:,} x {side}x{side}"
        yield Row(title, seconds, "s", "timed")
        yield Row(
            f"{title}: peak memory", peak_mb, "MB", "timed", f"the frames: {count * side**2 * 4e-6:,.0f} MB"
        )


def _recording(folder: Path, touches: int = 40, scans: int = 500) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    counts = np.where(rng.random((16, 16)) < 0.25, 80, -1) + rng.integers(0, 3, (scans, 16, 16))
    rest = rng.uniform(10, 100, 256).round(3).tolist()
    messages = [
        Contact("palm", 0, "run", 1, "start"),
        *(
            Raw("palm", 0, "run", seq, seq / 500, 1, [16, 16], scan.ravel().tolist(), [400] * 16, rest, 0, 1)
            for seq, scan in enumerate(counts)
        ),
        Contact("palm", 1, "run", 1, "end", "released"),
    ]
    packets = list(map(encode, messages)) * touches
    recorder = Recorder(folder, "cup")
    recorder.feed(Setup("palm", 0, "run", Sensor()))
    start = time.perf_counter()
    for packet in packets:
        recorder.feed(decode(packet))
    total = touches * scans
    yield Row(
        "record 16x16", total / (time.perf_counter() - start), "scans/s", "timed", "the daemon's cap: 500"
    )
    yield Row(
        "recording size",
        sum(path.stat().st_size for path in folder.glob("*/*")) / total,
        "B/scan",
        "simulated",
    )
    yield Row("recompute every frame", total / median_seconds(lambda: load([folder]), 1), "scans/s", "timed")
    yield Row(
        "read for training", touches / median_seconds(lambda: load_samples([folder]), 1), "touches/s", "timed"
    )
