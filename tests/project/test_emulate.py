import subprocess
import sys

import numpy as np
import pytest

from tests.rig import PALM_MODEL, Daemon, firmware, next_final
from tests.scenes import thing


@pytest.mark.parametrize("chip", [False, True], ids=["emulator", "chip"])
def test_emulate_presses_a_data_set_for_a_daemon(chip, tmp_path):
    names = ["pen", "golf_ball", "battery"]
    np.savez(tmp_path / "set.npz", frames=[thing(name) for name in names], labels=names, units="kPa")
    command = [sys.executable, "-m", "tactiled", "emulate", "set.npz", "--link", "port", "--hold", "0.2"]
    command += ["--firmware", firmware()] if chip else ["--material", "velostat"]
    with (
        Daemon("--port", tmp_path / "port", "--wait", "--model", PALM_MODEL) as daemon,
        daemon.client("result") as client,
        subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as emulator,
    ):
        try:
            answers = [next_final(client).label for _ in names]
        finally:
            emulator.terminate()
        assert answers == names == emulator.stdout.read().split()[1:]
    assert emulator.returncode == 0
    assert not (tmp_path / "port").is_symlink()


def test_emulate_refuses_what_it_cannot_press(tactile, tmp_path):
    np.savez(tmp_path / "set.npz", frames=np.ones((2, 16, 16)))
    assert "--scale" in tactile("emulate", tmp_path / "set.npz", fails=True).stderr
    assert "Choose from" in tactile("emulate", "--object", "teapot", fails=True).stderr
    assert "not a firmware image" in tactile("emulate", "--firmware", tmp_path / "set.npz", fails=True).stderr
