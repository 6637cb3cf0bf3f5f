"""A simulated board on a pty, with a real `tactiled` process on it."""

import contextlib
import functools
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import filelock
import pytest

from tactiled import Client, Contact, Result, Status
from tactiled.emulator.board import EmulatedBoard
from tactiled.emulator.chip import SimulatedChip
from tactiled.emulator.device import Adc
from tactiled.emulator.hand import press
from tactiled.emulator.material import MATERIALS
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint, start_daemon
from tactiled.emulator.stand import Stand
from tactiled.sensor.settings import Sensor, load_sensor
from tactiled.tools.firmware import has_debian_toolchain

ROOT = Path(__file__).parents[1]
PALM_MODEL = ROOT / "models/palm-svm.onnx"
PATIENCE_S = 60


@functools.cache
def firmware():
    """The real image, built from the present sources."""
    if not has_debian_toolchain():
        pytest.skip("needs Debian's gcc-avr and arduino-core-avr; `make test` installs them")
    elf = ROOT / "build/firmware.elf"
    elf.parent.mkdir(exist_ok=True)
    with filelock.FileLock(elf.with_suffix(".lock")):
        newest = max(path.stat().st_mtime for path in (ROOT / "firmware/src").rglob("*"))
        if not elf.exists() or elf.stat().st_mtime < newest:
            subprocess.run([sys.executable, ROOT / "firmware/build.py"], check=True)
    return elf


def make_stand(sensor="palm", chip=False, material="paper", bridge=None, adc=None, seed=0):
    sensor = sensor if isinstance(sensor, Sensor) else load_sensor(sensor)
    adc = adc or Adc()
    device = SimulatedChip(sensor, adc, firmware(), seed=seed) if chip else EmulatedBoard(sensor, adc, seed)
    return Stand(sensor, device, MATERIALS.get(material, material), bridge, seed)


def until(condition, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return outcome


class Daemon:
    def __init__(self, *arguments, publish=None, env=None):
        self.endpoint = publish or free_endpoint()
        self._log = tempfile.NamedTemporaryFile("ab")  # noqa: SIM115
        self.process = start_daemon("--publish", self.endpoint, *arguments, log=self._log, env=env)

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def client(self, *topics, **options):
        """Its subscriptions are in force when it is returned."""
        client = Client(self.endpoint, topics=[*topics, "status"], **options)
        client.wait_for(Status, PATIENCE_S)
        return client

    def wait_status(self, condition=lambda status: status.connected, sensor=None):
        with Client(self.endpoint, topics=["status"], sensor=sensor) as client:

            def check():
                assert self.process.poll() is None, self.log
                status = client.receive(0.2)
                return status if status and condition(status) else None

            return until(check)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        status = self.process.wait(PATIENCE_S)
        assert "Traceback" not in self.log, self.log
        assert status == 0, self.log


class Rig:
    def __init__(self, board, daemon):
        self.board, self.daemon = board, daemon
        self.hand, self.endpoint, self.client = board.stand.hand, daemon.endpoint, daemon.client

    def press(self, *frames, hold_s=0.4):
        """Presses each frame in turn, and returns once the last is lifted."""
        self.hand.play(*(press(frame, hold_s) for frame in frames))
        until(lambda: self.hand.idle, PATIENCE_S + 5 * len(frames))


@contextlib.contextmanager
def rig(*arguments, sensor="palm", model=None, publish=None, **stand_options):
    """`chip=True` runs the real firmware image. Yields once frames flow."""
    with tempfile.TemporaryDirectory() as folder:
        stand = make_stand(sensor, **stand_options)
        arguments += ("--model", model) if model else ()
        arguments += ("--sensor", sensor) if sensor != "palm" else ()
        with (
            PtyBoard(stand, Path(folder, "board")) as board,
            Daemon("--port", board.port, *arguments, publish=publish) as daemon,
        ):
            daemon.wait_status()
            yield Rig(board, daemon)


def next_final(client):
    while not (result := client.wait_for(Result, PATIENCE_S)).final:
        pass
    return result


def next_contact(client, state):
    while (contact := client.wait_for(Contact, PATIENCE_S)).state != state:
        pass
    return contact
