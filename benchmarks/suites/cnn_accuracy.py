"""The recipe `cnn` on real pressure images: alone, joined with the default SVM, and over several touches."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.measure import PUBLIC_DATA, Row
from tactiled.data.dataset import Dataset
from tactiled.training.cluster import workers
from tactiled.training.task import Task, make_task
from tactiled.training.trials import Outcome, Trial, explored, joined, run_trials

SPLITS = 5
TEST_SHARE = 0.2  # 40 of each class's 50 to train
FILES = {"28x50": "28x50.npz", "16x16": "16x16-kpa.npz"}


def taislab(size: str) -> Task:
    """Without its blocks, as in the published protocol; duplicate images stay on one side of a split."""
    with np.load(PUBLIC_DATA / "taislab-22" / FILES[size]) as data:
        return make_task(Dataset(data["frames"][:, None], data["labels"]))


def row(name: str, outcomes: Sequence[Outcome], baseline: str = "", at_least: float | None = None) -> Row:
    percents = [outcome.percent for outcome in outcomes]
    spread = f"{len(percents)} splits, {min(percents):.1f} to {max(percents):.1f}"
    return Row(f"{name} ({spread})", float(np.mean(percents)), "%", "real data", baseline, at_least)


def rows(size: str, cnn: list[Outcome], svm: list[Outcome]) -> Iterator[Row]:
    both, full = joined(cnn, svm), size == "28x50"
    yield row(f"cnn, {size}", cnn, "published: 95.36" if full else "", 98 if full else None)
    alone = f"the SVM alone: {np.mean([outcome.percent for outcome in svm]):.2f}"
    yield row(f"cnn joined with the default SVM, {size}", both, alone, 99 if full else 97.5)
    for name, outcomes in () if full else (("cnn", cnn), ("joined", both)):
        for touches, target in ((2, 99.3), (3, 99.7)):
            summed, largest = ([explored(fit, touches, rule) for fit in outcomes] for rule in ("sum", "max"))
            by_max = f"by the maximum: {np.mean([outcome.percent for outcome in largest]):.2f}"
            yield row(f"{name}, sum of {touches} touches, {size}", summed, by_max, target)


def run() -> Iterator[Row]:
    for size in FILES:
        task = taislab(size)
        with workers(-1):
            cnn, svm = run_trials(
                task, [Trial("cnn", {}), Trial("auto", {})], task.shuffled(TEST_SHARE, SPLITS)
            )
        yield from rows(size, cnn, svm)
