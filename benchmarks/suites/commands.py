"""Start-up, the client's calls, and the commands that work on a board."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.feeding import MODEL
from benchmarks.measure import Row, median_seconds
from tactiled.api import messages
from tactiled.api.client import Client
from tactiled.emulator import objects
from tactiled.emulator.loopback import Loopback
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint, start_daemon
from tactiled.emulator.stand import Stand
from tactiled.sensor.settings import Sensor
from tactiled.tools.calibration.measurements import Measurement, append_measurements

LARGEST = 'rows = "D22-D53"\ncolumns = "A0:0-15, A1:0-15"\nmux_select = "D4-D7"\n'


def command_s(*arguments: object, repeats: int = 5, program: str = "tactile") -> float:
    command = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    return median_seconds(
        partial(subprocess.run, command, check=True, capture_output=True, stdin=subprocess.DEVNULL), repeats
    )


def calibrations(folder: Path) -> Iterator[Row]:
    (folder / "large.toml").write_text(LARGEST)
    rng = np.random.default_rng(5)
    for side, loads in ((2, 3), (32, 10), (32, 100)):
        table = folder / f"{side}-{loads}.csv"
        append_measurements(
            table,
            [
                Measurement(0, row, column, kpa, 2e5 * kpa**-0.9 * rng.normal(1, 0.03))
                for kpa in np.resize(np.linspace(10, 300, min(loads, 20)), loads).tolist()
                for row, column in np.ndindex(side, side)
            ],
        )
        arguments = (
            table,
            "--sensor",
            folder / "large.toml",
            "--per",
            "taxel",
            "-o",
            folder / "fit.json",
            "--force",
        )
        yield Row(
            f"`calibrate`, {side * side * loads:,} measurements",
            command_s("calibrate", *arguments, repeats=1),
            "s",
            "timed",
        )


def signal_paths() -> Iterator[Row]:
    for sensor in (
        Sensor(rows="D22-D26", columns="A0-A4"),
        Sensor(),
        Sensor(rows="D22-D53", columns="A0:0-15, A1:0-15", mux_select="D4-D7"),
    ):
        loop = Loopback(Stand(sensor)).settle()
        loop.stand.hand.hold(objects.press("charger", sensor.shape, np.random.default_rng(5)) / 2)
        scan = loop.run(0.2)[-1].stamped.scan
        taken = median_seconds(partial(loop.stream.path.read, scan), 2000)
        yield Row(f"Counts to pressure, {sensor.shape[1]}x{sensor.shape[2]}", taken * 1e6, "µs", "timed")


def live() -> Iterator[Row]:
    endpoint = free_endpoint()
    with PtyBoard(Stand(Sensor())) as board, tempfile.TemporaryFile() as log:
        daemon = start_daemon("--port", board.port, "--model", MODEL, "--publish", endpoint, log=log)
        try:
            with Client(endpoint, topics=()) as client:
                data = messages.encode(client.latest(timeout_s=30))
                calls: dict[str, Callable[[], object]] = {
                    "latest()": client.latest,
                    "status()": client.status,
                    "classify()": client.classify,
                    "use_model()": partial(client.use_model, MODEL),
                    "tare()": client.tare,
                }
                for name, call in calls.items():
                    yield Row(f"`Client.{name}`", 1000 * median_seconds(call, 9), "ms", "timed")
                    time.sleep(0.1)
            taken = median_seconds(lambda: messages.decode(data).array, 2000)  # type: ignore[attr-defined]
            yield Row("A 16x16 `frame` to a NumPy array", 1e6 * taken, "µs", "timed")
            yield Row("`ctl status`", command_s("ctl", "--connect", endpoint, "status"), "s", "timed")
            yield Row(
                "`doctor`, borrowing the port",
                command_s("doctor", "--connect", endpoint, repeats=1),
                "s",
                "timed",
            )
        finally:
            daemon.terminate()
            daemon.wait()


def run() -> Iterator[Row]:
    bare = f"bare Python {command_s('-c', '', program='python'):.3f}"
    for program in ("tactile", "tactiled"):
        yield Row(
            f"`{program} --help`", command_s("--help", program=program), "s", "timed", bare, at_most=0.3
        )
    yield Row(
        "`demo`, to the end of its first touch", command_s("demo", "--touches", 1, repeats=3), "s", "timed"
    )
    yield from live()
    yield from signal_paths()
    with tempfile.TemporaryDirectory() as folder:
        arguments = ("service", "install", "--root", folder, "--port", "/dev/absent", "--model", MODEL)
        yield Row("`service install --root`", command_s(*arguments), "s", "timed")
        yield from calibrations(Path(folder))
