"""Fits recipes on the same splits, through joblib, and keeps what the studies need of each fit."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from tactiled.arrays import Floats, Ints
from tactiled.inference.exploration import Rule, pool
from tactiled.training.recipe import find_recipe, fit_and_test
from tactiled.training.splits import Split
from tactiled.training.task import Task, quiet

#: How often the test samples are dealt into explorations.
DEALS = 20


@dataclass(frozen=True)
class Trial:
    recipe: str
    options: Mapping[str, Any]
    #: Whether to export the first fit for its size, which takes a large network a minute.
    sized: bool = False


@dataclass(frozen=True)
class Outcome:
    """Of one fit on one split."""

    classes: Ints
    probabilities: Floats
    seconds: float = 0.0
    size_bytes: int = 0

    @property
    def answers(self) -> Ints:
        return self.probabilities.argmax(axis=1)

    @property
    def percent(self) -> float:
        return 100 * float((self.answers == self.classes).mean())


def run_trials(task: Task, trials: Sequence[Trial], splits: Sequence[Split]) -> list[list[Outcome]]:
    """For each trial, its outcome on each split."""
    jobs = []
    for trial in trials:
        sent = replace(task, options=trial.options, progress=quiet)
        # A frozen network's splits share their features, so they stay in one process.
        parts = [splits] if trial.options.get("frozen") else [[split] for split in splits]
        jobs += [delayed(_fit)(sent, trial.recipe, part, trial.sized and part is parts[0]) for part in parts]
    outcomes: list[Outcome] = []
    total = len(trials) * len(splits)
    task.progress(f"Fit 1 of {total}", 0)
    for part in Parallel(return_as="generator", batch_size=1)(jobs):
        outcomes += part
        task.progress(f"Fit {min(len(outcomes) + 1, total)} of {total}", len(outcomes) / total)
    return [outcomes[start : start + len(splits)] for start in range(0, total, len(splits))]


def _fit(task: Task, name: str, splits: Sequence[Split], sized: bool) -> list[Outcome]:
    recipe = find_recipe(name, task.options)
    outcomes: list[Outcome] = []
    for split in splits:
        start = time.perf_counter()
        fitted, probabilities = fit_and_test(recipe, task, split)
        seconds = time.perf_counter() - start
        size_bytes = fitted.graph().ByteSize() if sized and not outcomes else 0
        outcomes.append(Outcome(task.classes[split[1]], probabilities, seconds, size_bytes))
    return outcomes


def joined(first: Sequence[Outcome], second: Sequence[Outcome]) -> list[Outcome]:
    """What `tactile join` of the two would have answered."""
    pairs = zip(first, second, strict=True)
    return [Outcome(one.classes, (one.probabilities + other.probabilities) / 2) for one, other in pairs]


def explored(outcome: Outcome, touches: int, rule: Rule = "sum") -> Outcome:
    """Each test sample leads `DEALS` explorations, with other samples of its class drawn at random.

    No sample is used twice in one, so `touches` must not pass the size of the smallest class.
    """
    rng = np.random.default_rng(0)
    classes, pooled = [], []
    for label in np.unique(outcome.classes):
        own = outcome.probabilities[outcome.classes == label]
        windows = (np.arange(len(own))[:, None] + np.arange(touches)) % len(own)
        pooled += [pool(rng.permutation(own)[windows], rule) for _ in range(DEALS)]
        classes.append(np.full(DEALS * len(own), label))
    return Outcome(np.concatenate(classes), np.concatenate(pooled))
