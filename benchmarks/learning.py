"""Made-up training data, and a command's time and memory, for the SVM suites."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from tactiled.data.dataset import Dataset
from tactiled.emulator import objects

Shape = tuple[int, int, int]


def simulated(shape: Shape, each: int, seed: int, noise_kpa: float = 0) -> Dataset:
    """The emulator's objects, at random poses."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(objects.names(shape), each)
    frames = np.stack([objects.press(label, shape, rng) for label in labels])
    return Dataset(
        (frames + rng.normal(0, noise_kpa, frames.shape)).clip(0).astype(np.float32), labels, units="kPa"
    )


def save_blobs(path: Path, samples: int, classes: int, shape: Shape) -> None:
    """Any number of classes of any size: a random blob each, moved about, under noise."""
    rng = np.random.default_rng(0)
    blobs = gaussian_filter(rng.normal(size=(classes, *shape)), (0, 0, 1.5, 1.5)).clip(0).astype(np.float32)
    labels = np.arange(samples) % classes
    frames = 10 * rng.standard_normal((samples, *shape), np.float32)
    for frame, label, shift in zip(frames, labels, rng.integers(-1, 2, (samples, 2)), strict=True):
        frame += rng.uniform(200, 600) * np.roll(blobs[label], shift, (1, 2))
    np.savez(path, frames=frames.clip(0, out=frames), labels=labels.astype(str), units="kPa")


def seconds_and_mb(*arguments: object) -> tuple[float, float]:
    """The wall time and peak memory of one `tactile` command, start-up included."""
    # A child inherits its parent's peak, so a small process in between does the measuring.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-S", "-c", measure, sys.executable, "-m", "tactiled", *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start, int(done.stdout) / 1024
