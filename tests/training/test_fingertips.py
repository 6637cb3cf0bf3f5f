"""The DESVM paper's experiment, from the firmware to a subscriber."""

import json
import subprocess
import sys

import numpy as np

from tactiled.emulator import objects
from tests.rig import PATIENCE_S, next_final, rig

SHAPE = (5, 5, 5)


def record(bench, name, frames, folder):
    arguments = ["record", "--label", name, "--count", len(frames), "-o", folder, "--connect", bench.endpoint]
    command = [sys.executable, "-m", "tactiled", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as recorder:
        try:
            assert recorder.stdout.readline().startswith("Recording")
            bench.press(*frames)
            assert recorder.wait(PATIENCE_S) == 0
        finally:
            recorder.kill()


def test_grasps_are_recorded_taught_evaluated_and_served(tactile, tmp_path):
    rng, names = np.random.default_rng(0), objects.names(SHAPE)
    with rig(sensor="fingertips", chip=True) as bench:
        for name in names:
            record(bench, name, [objects.press(name, SHAPE, rng) for _ in range(6)], tmp_path / "grasps")

    said = tactile("train", "grasps", "-o", "m.onnx", "--recipe", "desvm", "--json", cwd=tmp_path).stdout
    card = json.loads(said)
    assert (card["samples"], card["units"], card["score"]["held_out"]) == (30, "kPa", "touches")
    arguments = ("--recipe", "desvm", "--repeats", 2, "--folds", 0, "--json")
    report = json.loads(tactile("evaluate", "grasps", *arguments, cwd=tmp_path).stdout)
    assert report["sections"][0]["rows"][0][1] >= 80

    with (
        rig(sensor="fingertips", chip=True, model=tmp_path / "m.onnx") as bench,
        bench.client("result") as client,
    ):
        bench.press(*(objects.press(name, SHAPE, rng) for name in names))
        assert sum(next_final(client).label == name for name in names) >= 4
