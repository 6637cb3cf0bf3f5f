"""Each of the palm paper's networks builds, loads weights, learns, exports and matches its original.

The weights are a random start that is saved to a file first, so nothing is downloaded, and the
figures say nothing about how well a pretrained network recognises objects.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.measure import Row
from tactiled.data.dataset import Dataset
from tactiled.emulator.objects import press
from tactiled.inference.card import Card, Sensor
from tactiled.inference.model import Model
from tactiled.training.export import export
from tactiled.training.networks.catalog import NETWORKS
from tactiled.training.recipe import find_recipe
from tactiled.training.task import make_task

SHAPE = (1, 16, 16)
OBJECTS = ("golf_ball", "coffee_cup")


@dataclass(frozen=True)
class Check:
    #: On fresh touches of two objects, by the exported file.
    percent: float
    #: The largest difference in a probability between that file and PyTorch.
    difference: float


def save_random_weights(name: str, path: Path) -> None:
    """Scaled so that a signal passes through the networks that have no normalisation."""
    import torch

    from tactiled.training.networks.backbones import build
    from tactiled.training.networks.runtime import seeded

    with seeded(0), torch.no_grad():
        model = build(NETWORKS[name])
        for layer in model.modules():
            if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear):
                torch.nn.init.kaiming_normal_(layer.weight)
        torch.save(model.state_dict(), path)


def touches(each: int, seed: int) -> Dataset:
    rng = np.random.default_rng(seed)
    labels = np.repeat(OBJECTS, each)
    return Dataset(np.stack([press(label, SHAPE, rng) for label in labels]), labels, units="kPa")


def check(name: str, folder: Path) -> Check:
    weights, output = folder / "weights.pth", folder / "model.onnx"
    save_random_weights(name, weights)
    options = {"weights": weights, "resolution": 32, "epochs": 16, "learning_rate": "0.003"}
    task = make_task(touches(18, seed=0), options=options)
    fitted = find_recipe(name, options).fit(task)
    export(fitted, Card(labels=task.labels, sensor=Sensor(SHAPE), recipe=name), task.frames[::4], output)
    fresh = touches(10, seed=1)
    probabilities = Model(output).run(fresh.frames)[0]
    right = np.array(task.labels)[probabilities.argmax(axis=1)] == fresh.labels
    return Check(100 * right.mean(), float(np.abs(probabilities - fitted.predict(fresh.frames)[0]).max()))


def run() -> Iterator[Row]:
    for name in NETWORKS:
        with tempfile.TemporaryDirectory() as folder:
            result = check(name, Path(folder))
        yield Row(f"{name}: learns two objects", result.percent, "%", "simulated", "chance: 50", at_least=80)
        yield Row(f"{name}: export against PyTorch", result.difference, "", "simulated", at_most=0.001)
