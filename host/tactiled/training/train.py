"""Samples in; a model file and a score that can be believed out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tactiled.arrays import Floats, Strings
from tactiled.data.dataset import Dataset
from tactiled.errors import DataError
from tactiled.inference.card import Card, Score, Sensor
from tactiled.training.cautions import cautions
from tactiled.training.export import check_destination, export
from tactiled.training.parallel import run_all
from tactiled.training.recipe import Fitted, find_recipe, fit_and_test
from tactiled.training.task import Progress, make_task, part_of

FOLDS = 5


@dataclass(frozen=True)
class Summary:
    #: As written into the model: labels, score (None where nothing could be held out), notes, details.
    card: Card
    #: [N, K], each sample by a model that never saw its group; NaN for a sample that was not held out.
    probabilities: Floats
    #: Of the held-out answers, [true][answered].
    confusion: list[list[int]]

    @property
    def predicted(self) -> Strings:
        """The held-out answer for each sample; "" for a sample that was not held out."""
        best = np.array(self.card.labels)[self.probabilities.argmax(axis=1)]
        return np.where(np.isnan(self.probabilities[:, 0]), "", best)


def train(
    samples: Dataset,
    output: Path,
    recipe: str = "auto",
    seed: int = 0,
    progress: Progress | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    scale: float | None = None,
    simulated: bool = False,
) -> Summary:
    """`samples` holds one frame a touch. `scale` is kPa per unit, for data without pressure units.

    The score is nested: each fold repeats the recipe's whole search without the samples that score it.
    """
    if scale is not None and (samples.units == "kPa" or not 0 < scale < np.inf):
        raise DataError("--scale takes a positive number, and only for data without pressure units.")
    method = find_recipe(recipe, options)
    task = make_task(samples, seed, options, progress)
    check_destination(output)

    folds = task.folds(FOLDS)[: method.scored_folds]
    refit = not (folds and method.keeps_fold and len(set(task.classes[folds[-1][0]])) == len(task.labels))
    probabilities = np.full((len(task), len(task.labels)), np.nan, np.float32)

    def score_fold(index: int, report: Progress) -> Fitted | None:
        step = part_of(report, 0, 1, f"Fold {index + 1}/{len(folds)}: ")
        step("fitting", 0)
        fitted, probabilities[folds[index][1]] = fit_and_test(
            method, replace(task, progress=step), folds[index]
        )
        return None if refit else fitted

    def fit_all(report: Progress) -> Fitted | None:
        step = part_of(report, 0, 1, "Final model: ")
        step("fitting", 0)
        return method.fit(replace(task, progress=step))

    jobs: list[Callable[[Progress], Fitted | None]] = [
        partial(score_fold, index) for index in range(len(folds))
    ]
    fitted = run_all(jobs + [fit_all] * refit, part_of(task.progress, 0, 0.99), method.threads)[-1]
    assert fitted is not None

    scored = ~np.isnan(probabilities[:, 0])
    confusion = np.zeros((len(task.labels),) * 2, int)
    np.add.at(confusion, (task.classes[scored], probabilities[scored].argmax(axis=1)), 1)
    tested = int(scored.sum())
    pads, height, width = task.frames.shape[1:]
    card = Card(
        labels=task.labels,
        units=samples.units,
        scale=scale,
        sensor=Sensor((pads, height, width), samples.signature, samples.pads),
        recipe=recipe,
        score=Score(int(confusion.trace()) / tested, tested, task.held_out) if folds else None,
        simulated=simulated,
        seed=seed,
        samples=len(task),
        details=fitted.details,
        notes=tuple(cautions(samples, task)),
    )
    task.progress("Checking the export", 0.99)
    export(fitted, card, task.frames, output)
    task.progress("Done", 1)
    return Summary(card, probabilities, confusion.tolist())
