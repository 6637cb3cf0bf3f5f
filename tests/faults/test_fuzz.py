import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest

from tactiled.link import wiring
from tactiled.sensor.settings import PRESETS, load_sensor
from tactiled.wire import packets
from tactiled.wire.frames import encode_frame
from tests.faults import LONG
from tests.rig import ROOT


def fuzz(command, seeds, runs, folder):
    (folder / "corpus").mkdir()
    for index, seed in enumerate(seeds):
        (folder / f"corpus/{index}").write_bytes(seed)
    done = subprocess.run(
        [*command, "-seed=1", f"-runs={runs}", "-max_len=600", "corpus"],
        cwd=folder,
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")[-3000:]
    assert f"Done {runs} runs".encode() in done.stderr


def test_the_host_survives_any_bytes(tmp_path):
    pytest.importorskip("atheris")
    counts = np.array([[5, -1, 300], [-1, -1, 0], [100, -1, 1023]])
    seeds = [encode_frame(30, 30, 0, counts, np.array([110, 0, 1023])), bytes([4, 1, 0, 2]), bytes([2, 2, 1])]
    fuzz(
        [sys.executable, Path(__file__).with_name("fuzz_host.py")], seeds, 30_000 if LONG else 1500, tmp_path
    )


def test_no_input_makes_the_firmware_touch_a_pin_that_was_not_configured(tmp_path):
    if not shutil.which("clang++"):
        pytest.skip("needs clang; `make test` installs it")
    sources = [*(ROOT / "firmware/src/core").glob("*.cpp"), ROOT / "firmware/fuzz/fuzz.cpp"]
    flags = ["-std=c++14", "-O1", "-g", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    subprocess.run(
        ["clang++", *flags, "-I", ROOT / "firmware/fuzz", *sources, "-o", tmp_path / "fuzz"], check=True
    )
    rest = [
        packets.Tune(1, 0, 3, 5),
        packets.Thresholds(2, 1, bytes(32)),
        packets.SetSpeed(3, 1_000_000),
        packets.TestLink(4, 1),
    ]
    seeds = [
        b"".join(
            bytes([0, command.LAYOUT.size])
            + command.LAYOUT.pack(command.ID, *msgspec.structs.astuple(command))
            for command in (wiring.configuration(load_sensor(preset)), *rest)
        )
        for preset in PRESETS
    ]
    fuzz([tmp_path / "fuzz"], seeds, 100_000 if LONG else 5000, tmp_path)
