"""One frame through the compact network and through InceptionResNetV2, in onnxruntime on one thread.

Speed depends on a network's shape and not on its weights, so both are taught only a few made-up touches.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import Row, median_seconds
from benchmarks.suites.nineteen_networks import save_random_weights
from models.build import simulate
from tactiled.inference.model import Model
from tactiled.training.train import train

SHAPE = (1, 28, 50)


def run() -> Iterator[Row]:
    data = simulate(SHAPE, 8, seed=0)
    with tempfile.TemporaryDirectory() as folder:
        weights, small, large = (Path(folder, name) for name in ("weights.pth", "cnn.onnx", "large.onnx"))
        view = train(data, small, "cnn", options={"epochs": 20}).card.details["view"]
        save_random_weights("inceptionresnetv2", weights)
        options: dict[str, Any] = {"frozen": True, "weights": weights}
        train(data.take(slice(5, 11)), large, "inceptionresnetv2", options=options)
        ours, theirs = (
            median_seconds(partial(Model(path).predict, data.frames[:1]), repeats)
            for path, repeats in ((small, 2000), (large, 15))
        )
        baseline = f"InceptionResNetV2 at 299x299: {theirs * 1e3:.0f} ms, {large.stat().st_size / 1e6:.0f} MB"
    yield Row(f"cnn ({view}), one 28x50 frame", ours * 1e3, "ms", "timed", baseline)
    yield Row("cnn against InceptionResNetV2", theirs / ours, "times faster", "timed", at_least=300)
