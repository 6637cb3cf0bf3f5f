"""`tactile train --recipe cnn` on 880 real pressure images, as a user runs it."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import Row
from benchmarks.suites.cnn_accuracy import TEST_SHARE, taislab


def run() -> Iterator[Row]:
    task = taislab("28x50")
    task = task.take(task.shuffled(TEST_SHARE, 1)[0][0])
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data.npz"), Path(folder, "cnn.onnx")
        np.savez(data, frames=task.frames, labels=np.array(task.labels)[task.classes])
        command = [sys.executable, "-m", "tactiled", "train", str(data), "-o", str(model), "--recipe", "cnn"]
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        seconds = time.perf_counter() - start
        if status:
            raise subprocess.CalledProcessError(status, command)
        name = f"train --recipe cnn, {len(task)} images of 28x50"
        yield Row(f"{name}: time", seconds, "s", "real data", at_most=60)
        yield Row(f"{name}: peak memory", usage.ru_maxrss * 1024 / 1e9, "GB", "real data", at_most=2)
        yield Row(f"{name}: file size", model.stat().st_size / 1e6, "MB", "real data", at_most=1)
