"""`train`, `predict` and `evaluate` from tiny inputs to large ones that nothing was tuned to."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.learning import Shape, save_blobs, seconds_and_mb
from benchmarks.measure import Row
from tactiled.inference import shape_text

#: The command, samples, classes, shape and recipe. `predict` uses the model that was trained last.
JOBS: list[tuple[str, int, int, Shape, str]] = [
    ("train", 10, 2, (1, 5, 5), "auto"),
    ("predict", 10, 2, (1, 5, 5), ""),
    ("train", 1000, 20, (1, 16, 16), "auto"),
    ("predict", 100_000, 20, (1, 16, 16), ""),
    ("train", 8800, 22, (1, 28, 50), "auto"),
    ("train", 10_000, 100, (1, 64, 64), "auto"),
    ("predict", 10_000, 100, (1, 64, 64), ""),
    ("train", 3500, 5, (5, 5, 5), "desvm"),
    ("evaluate", 10, 2, (1, 5, 5), "auto"),
    ("evaluate", 500, 5, (5, 5, 5), "auto"),
]


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data.npz"), Path(folder, "model.onnx")
        for command, samples, classes, shape, recipe in JOBS:
            save_blobs(data, samples, classes, shape)
            arguments = {
                "train": (data, "-o", model, "--recipe", recipe),
                "predict": (model, data, "--json"),
                "evaluate": (data, "--recipe", recipe, "--html", Path(folder, "report.html")),
            }[command]
            seconds, mb = seconds_and_mb(command, *arguments)
            name = f"{command} {recipe}".strip() + f": {samples:,} of {shape_text(shape)}, {classes} classes"
            yield Row(f"{name} ({mb:.0f} MB at peak)", seconds, "s", "timed")
