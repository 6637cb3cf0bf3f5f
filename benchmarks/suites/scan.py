"""The firmware's rate and accuracy, in simulated cycles, beside the baseline sketch."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import msgspec
import numpy as np

from benchmarks.measure import FIRMWARE, PUBLIC_DATA, Row
from tactiled.arrays import Floats
from tactiled.emulator import objects
from tactiled.emulator.chip import SimulatedChip
from tactiled.emulator.device import Adc
from tactiled.emulator.loopback import Loopback
from tactiled.emulator.material import MATERIALS
from tactiled.emulator.stand import Stand
from tactiled.sensor.settings import Sensor, load_sensor
from tactiled.tools.firmware import run_platformio

SEED = 2027
ADC = Adc(noise_counts=1, offset_counts=2)
LIGHT_TOUCHES = 3000


class Bench:
    def __init__(self, sensor: Sensor, material: str) -> None:
        self.chip = SimulatedChip(sensor, ADC, FIRMWARE, seed=SEED)
        self.loop = Loopback(Stand(sensor, self.chip, MATERIALS[material], seed=SEED)).settle()
        self.chip.shortest_settling_us()

    def measure(self, truth: Floats, seconds: float) -> tuple[float, float]:
        """Frames delivered a second, and their median error in percent."""
        loop = self.loop
        loop.stand.hand.hold(truth)
        loop.run(max(0.015, seconds / 10))
        frames = loop.run(seconds)
        loop.stand.hand.hold(truth * 0)
        loop.run(0.05)
        if self.chip.shortest_settling_us() < 5 or loop.stream.session.counters.lost or loop.troubles:
            raise RuntimeError("a sample was hasty or a frame was lost, so no rate counts")
        rate = (len(frames) - 1) / (frames[-1].stamped.device_time - frames[0].stamped.device_time)
        errors = [np.linalg.norm(frame.reading.pressure - truth) / np.linalg.norm(truth) for frame in frames]
        return rate, 100 * float(np.median(errors))


def baseline_rate(sensor: Sensor) -> float:
    rows, columns = sensor.wire_shape
    flags = f"-DCHAIN_ROWS={rows} -DFIRST_CHANNEL={16 - columns}" if sensor.chained else ""
    sketch = {"PLATFORMIO_SRC_DIR": "firmware/baseline", "PLATFORMIO_BUILD_FLAGS": flags}
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, sketch):
        stand = Stand(sensor, SimulatedChip(sensor, ADC, run_platformio(Path(folder), "debian")))
    stand.step(0.1, b"", 2_000_000)
    return sum(len(stand.step(0.1, b"", 2_000_000)) for _ in range(10)) / (rows * columns)


def light_touches(beside_kpa: float) -> tuple[float, float]:
    """The percentage that show in two frames, and the longest wait in ms for a column to come whole."""
    loop, rng = Bench(Sensor(max_baud=500_000), "velostat").loop, np.random.default_rng(SEED)
    shown, frames = 0, []
    for trial in range(LIGHT_TOUCHES):
        if trial % 50 == 0:
            column, rows, heavy = rng.integers(16), rng.permutation(16), np.zeros((1, 16, 16))
            heavy[0, rows[:4], column] = beside_kpa
        row, touched = rng.choice(rows[4:]), heavy.copy()
        touched[0, row, column] = 12
        loop.stand.hand.hold(heavy)
        frames += loop.run(rng.integers(8, 14) / 1000)
        loop.stand.hand.hold(touched)
        pressed_at = loop.stand.time
        frames += (after := loop.run(0.011))
        begun = [frame for frame in after if frame.stamped.device_time < pressed_at + 0.005]
        early = sum(frame.stamped.device_time < pressed_at for frame in begun)
        shown += any(frame.reading.pressure[0, row, column] > 6 for frame in begun[: early + 2])
    times = np.array([frame.stamped.device_time for frame in frames])
    whole = np.array([frame.stamped.scan.whole for frame in frames])
    return 100 * shown / LIGHT_TOUCHES, 1000 * max(np.diff(times[sent]).max() for sent in whole.T)


def run() -> Iterator[Row]:
    rng = np.random.default_rng(SEED)
    baseline, covered = f"sketch {baseline_rate(Sensor()):.0f}", rng.uniform(85, 115, (1, 16, 16))
    for material in MATERIALS:
        for sensor, target in ((Sensor(max_baud=500_000), 180), (Sensor(), 250)):
            rate, error = Bench(sensor, material).measure(covered, 1.0)
            name = (
                f"Every taxel at 85-115 kPa, {sensor.max_baud:,} baud, {material} film ({error:.1f}% error)"
            )
            yield Row(name, rate, "frames/s", "simulated", baseline, at_least=target)

    for preset in ("flexitac-16x16", "flexitac-12x32", "flexitac-16x32", "fingertips", "pull-up"):
        sensor = load_sensor(preset)
        sketch = baseline_rate(sensor) if sensor.chained else None
        for material in MATERIALS:
            bench = Bench(msgspec.structs.replace(sensor, max_baud=500_000), material)
            presses = [objects.press(name, sensor.shape, rng) for name in objects.names(sensor.shape)]
            rate, error = np.median([bench.measure(frame, 0.12) for frame in presses], axis=0)
            name = f"Preset {preset}, simulated objects, {material} film ({error:.1f}% error)"
            yield Row(name, rate, "frames/s", "simulated", f"sketch {sketch:.0f}" if sketch else "", sketch)

    for beside_kpa, where in ((0, "alone"), (250, "beside four taxels at 250 kPa")):
        shown, wait_ms = light_touches(beside_kpa)
        name = f"12 kPa touches shown within two frames, velostat, {where}"
        yield Row(name, shown, f"% of {LIGHT_TOUCHES}", "simulated", at_least=99.9)
        yield Row(
            "Longest wait for a taxel to be sent unthresholded, same run",
            wait_ms,
            "ms",
            "simulated",
            at_most=250,
        )

    images = np.load(PUBLIC_DATA / "taislab-22/16x16-kpa.npz")["frames"][:, None]
    for material, least_rate, most_error in (("paper", 380, 3), ("velostat", None, 5)):
        bench = Bench(Sensor(max_baud=500_000), material)
        rate, error = np.median([bench.measure(image, 0.04) for image in images], axis=0)
        yield Row(
            f"taislab-22 images, 500,000 baud, {material} film",
            rate,
            "frames/s",
            "simulated",
            baseline,
            least_rate,
        )
        yield Row("Pressure error, same run", error, "%", "simulated", at_most=most_error)
