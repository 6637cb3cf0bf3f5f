"""The default recipe's accuracy on public data. Takes about ten minutes of one core."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.measure import PUBLIC_DATA, Row
from tactiled.data.options import DataOptions
from tactiled.data.samples import load_samples
from tactiled.training.evaluate import run_splits, untaught
from tactiled.training.recipe import find_recipe
from tactiled.training.report import Table
from tactiled.training.splits import Split
from tactiled.training.task import Task, make_task

SEED = 7
BASELINES = ("gnb", "knn", "tree", "forest", "plain-svm")


def public_task(name: str, **options: object) -> Task:
    path = PUBLIC_DATA / name
    path.stat()  # the runner reports absent data by this error
    return make_task(load_samples([path], DataOptions(**options), labelled=True), SEED)  # type: ignore[arg-type]


def percent(task: Task, splits: list[Split], recipe: str = "auto") -> float:
    return float(
        np.mean([answers.measures()[0] for answers in run_splits(find_recipe(recipe), task, splits)])
    )


def taislab() -> Iterator[Row]:
    large = public_task("taislab-22/28x50.npz", group_from="none")
    small = public_task("taislab-22/16x16-kpa.npz", group_from="none")
    blocks = public_task("taislab-22/28x50.npz")
    for name, task, splits, anchor, target in (
        ("28x50, 40 a class", large, large.shuffled(0.2, 20), "95.36% published", 98.5),
        ("16x16, 40 a class", small, small.shuffled(0.2, 20), "74% raw SVM", 96.5),
        ("28x50, 5 a class", large, large.shuffled(0.9, 20), "84.6% InceptionResNetV2", 93),
        ("28x50, blocks held out", blocks, blocks.shuffled(0.2, 20), "59% raw SVM", 96.5),
    ):
        yield Row(f"taislab-22 {name}", percent(task, splits), "%", "real data", anchor, at_least=target)


def strangers() -> Iterator[Row]:
    for name in ("28x50", "16x16-kpa"):
        (table,) = untaught(public_task(f"taislab-22/{name}.npz", group_from="none"), ["auto"], 4, 20)
        assert isinstance(table, Table)
        for column, value, target in zip(table.columns[1:], table.rows[0][1:], (90, 75, None), strict=True):
            figure = f"taislab-22 {name}, 4 classes untaught: {column.removesuffix(' %')}"
            yield Row(figure, float(value), "%", "real data", at_least=target)


def against_baselines(name: str, task: Task, splits: list[Split], errors_kept: float = 1) -> Row:
    """The baselines get the better of the paper's two scalings, judged on the test data."""
    scaled, unscaled = (
        max(
            (percent(replace(task, options={"scaling": scaling}), splits, recipe), recipe)
            for recipe in BASELINES
            for scaling in scalings
        )
        for scalings in (("minmax", "zscore"), ("none",))
    )
    baseline = "{:.2f}% {}; unscaled, {:.2f}% {}".format(*scaled, *unscaled)
    target = 100 - errors_kept * (100 - scaled[0])
    return Row(name, percent(task, splits), "%", "real data", baseline, at_least=target)


def other_sensors() -> Iterator[Row]:
    for name in ("icub-10/grasps.npz", "schunk-5/streams.npz"):
        task = public_task(name)
        yield against_baselines(name.partition("/")[0], task, task.shuffled(0.3, 30))
    task = public_task(
        "biotac-51", shape=(3, 1, 24), label_from="object", values="*biotac*", group_from="none"
    )
    yield against_baselines("biotac-51", task, task.shuffled(0.3, 5), errors_kept=0.8)
    task = public_task("cushion-7", label_from="{group}_{label}_*", invert=1023.0)
    yield replace(against_baselines("cushion-7, a person held out", task, task.folds(2)), at_least=None)


def run() -> Iterator[Row]:
    yield from taislab()
    yield from strangers()
    yield from other_sensors()
