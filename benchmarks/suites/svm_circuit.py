"""Real pressure images, taught as they are and then recognised through the simulated circuit."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import PUBLIC_DATA, Row
from benchmarks.suites.svm_accuracy import SEED
from tactiled.arrays import Floats
from tactiled.data.dataset import Dataset
from tactiled.emulator.board import EmulatedBoard
from tactiled.emulator.device import Adc
from tactiled.emulator.hand import press
from tactiled.emulator.loopback import Loopback
from tactiled.emulator.material import MATERIALS
from tactiled.emulator.stand import Stand
from tactiled.inference.model import Model
from tactiled.sensor.settings import load_sensor
from tactiled.sensor.touches import Grasped
from tactiled.training.task import make_task
from tactiled.training.train import train


def as_served(frames: Floats, material: str) -> Floats:
    """The frame that the daemon would classify for each one, pressed for 0.4 s; zeros if it feels none."""
    sensor = load_sensor("palm")
    loop = Loopback(
        Stand(sensor, EmulatedBoard(sensor, Adc(), SEED), MATERIALS[material], None, SEED)
    ).settle()
    served = np.zeros_like(frames)
    for index, frame in enumerate(frames):
        loop.touch_events.clear()
        loop.stand.hand.play(press(frame, hold_s=0.4))
        while not loop.stand.hand.idle:
            loop.run(0.05, step_s=0.005)
        for event in loop.touch_events:
            if isinstance(event, Grasped) and event.final:
                served[index] = event.frame()
    return served


def run() -> Iterator[Row]:
    with np.load(PUBLIC_DATA / "taislab-22/16x16-kpa.npz") as saved:
        images = Dataset(saved["frames"][:, None].astype(np.float32), saved["labels"], units="kPa")
    task = make_task(images, SEED)
    ((taught, tested),) = task.shuffled(0.2, 1)
    served = {material: as_served(images.frames[tested], material) for material in MATERIALS}
    for recipe in ("svm", "auto"):
        with tempfile.TemporaryDirectory() as folder:
            train(images.take(taught), Path(folder, "model.onnx"), recipe)
            model = Model(Path(folder, "model.onnx"))
        for material, frames in served.items():
            probabilities, known = model.run(frames)
            right = 100 * np.mean(probabilities.argmax(axis=1) == task.classes[tested])
            name = f"taislab-22 through the circuit, {recipe}, material {material}"
            yield Row(name, right, "%", "simulated", f"{known.mean():.1%} known", at_least=92)
