"""The DESVM paper's table 2, on simulated grasps that the real firmware scanned. Takes five minutes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import Row
from tactiled.data.samples import load_samples
from tactiled.emulator import objects
from tactiled.training.evaluate import COMPARED, compare
from tactiled.training.report import Table
from tactiled.training.task import make_task
from tests.rig import rig
from tests.training.test_fingertips import SHAPE, record

GRASPS_EACH = 40


def run() -> Iterator[Row]:
    rng = np.random.default_rng(7)
    with tempfile.TemporaryDirectory() as folder:
        with rig(sensor="fingertips", chip=True) as bench:
            for name in objects.names(SHAPE):
                record(bench, name, [objects.press(name, SHAPE, rng) for _ in range(GRASPS_EACH)], folder)
        task = make_task(load_samples([Path(folder)]))
    table = compare(task, COMPARED, folds=0)[0]
    assert isinstance(table, Table)
    for recipe, accuracy, *_, f1 in table.rows:
        name = f"{len(task)} fingertip grasps through the firmware, {recipe}"
        yield Row(name, float(accuracy), "%", "simulated", f"F1 {f1:.2f}%")
