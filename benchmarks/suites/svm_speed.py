"""One inference beside skl2onnx's export, and training on the public images."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from skl2onnx import to_onnx

from benchmarks.learning import seconds_and_mb, simulated
from benchmarks.measure import PUBLIC_DATA, Row, median_seconds
from tactiled.inference.model import Model, open_session
from tactiled.training.recipe import find_recipe
from tactiled.training.recipes.classifier import Classifier
from tactiled.training.recipes.svc import Svc
from tactiled.training.task import make_task
from tactiled.training.train import train


def microseconds(job: Callable[[], object]) -> float:
    return 1e6 * median_seconds(job, 3000)


def inference(folder: Path) -> Iterator[Row]:
    samples = simulated((1, 16, 16), 50, seed=1)
    frame = samples.frames[:1].astype(np.float32)
    fitted = find_recipe("plain-svm").fit(replace(make_task(samples), options={"scaling": "none"}))
    assert isinstance(fitted, Classifier) and isinstance(fitted.head, Svc)
    row = frame.reshape(1, -1)
    ours = open_session(fitted.graph().SerializeToString())
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        theirs = open_session(to_onnx(fitted.head.svc, row, options={"zipmap": False}).SerializeToString())
    ours_us = microseconds(lambda: ours.run(None, {"frames": frame}))
    theirs_us = microseconds(lambda: theirs.run(None, {"X": row}))
    name = f"One inference of the same SVM ({len(fitted.head.exemplars)} vectors), speed-up"
    yield Row(
        name,
        theirs_us / ours_us,
        "x",
        "timed",
        f"skl2onnx {theirs_us:.0f} µs; ours {ours_us:.0f} µs",
        at_least=3,
    )

    train(samples, folder / "auto.onnx")
    model = Model(folder / "auto.onnx")
    yield Row(
        "Model.predict, recipe auto, 16x16, with features",
        microseconds(lambda: model.predict(frame)),
        "µs",
        "timed",
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from inference(folder)
        with np.load(PUBLIC_DATA / "taislab-22/28x50.npz") as saved:
            kept = np.arange(len(saved["labels"])) % 5 > 0
            np.savez(folder / "images.npz", frames=saved["frames"][kept], labels=saved["labels"][kept])
        seconds, mb = seconds_and_mb("train", folder / "images.npz", "-o", folder / "m.onnx")
        yield Row("train on 880 images of 28x50, with its score", seconds, "s", "real data", at_most=15)
        yield Row("the same, peak memory", mb, "MB", "real data", at_most=1024)
