"""Samples in; a model file and a score that can be believed out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tactiled.arrays import Floats, Strings
from tactiled.data.dataset import Dataset
from tactiled.errors import DataError
from tactiled.inference.card import Card, Score, Sensor
from tactiled.inference.model import kpa_per
from tactiled.training.cautions import cautions
from tactiled.training.export import check_destination, export
from tactiled.training.recipe import find_recipe, fit_and_test
from tactiled.training.task import Progress, make_task, part_of

FOLDS = 5


@dataclass(frozen=True)
class Summary:
    #: As written into the model: labels, score (None where nothing could be held out), notes, details.
    card: Card
    #: [N, K], each sample by a model that never saw its group; NaN for a sample that was not held out.
    probabilities: Floats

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
    if scale is not None and (kpa_per(samples.units) or not 0 < scale < np.inf):
        raise DataError("--scale takes a positive number, and only for data without pressure units.")
    method = find_recipe(recipe, options)
    task = make_task(samples, seed, options, progress)
    check_destination(output)

    folds = task.folds(FOLDS)[: method.scored_folds]
    refit = not (folds and method.keeps_fold and len(set(task.classes[folds[-1][0]])) == len(task.labels))
    share = 0.99 / (len(folds) + refit)
    probabilities = np.full((len(task), len(task.labels)), np.nan, np.float32)
    for index, split in enumerate(folds):
        step = part_of(task.progress, index * share, (index + 1) * share, f"Fold {index + 1}/{len(folds)}: ")
        step("fitting", 0)
        fitted, probabilities[split[1]] = fit_and_test(method, replace(task, progress=step), split)
    if refit:
        step = part_of(task.progress, 0.99 - share, 0.99, "Final model: ")
        step("fitting", 0)
        fitted = method.fit(replace(task, progress=step))

    scored = ~np.isnan(probabilities[:, 0])
    right = probabilities[scored].argmax(axis=1) == task.classes[scored]
    pads, height, width = task.frames.shape[1:]
    card = Card(
        labels=task.labels,
        units=samples.units,
        scale=scale,
        sensor=Sensor((pads, height, width), samples.signature),
        recipe=recipe,
        score=Score(float(right.mean()), len(right), task.held_out) if folds else None,
        simulated=simulated,
        seed=seed,
        samples=len(task),
        details=fitted.details,
        notes=tuple(cautions(samples, task)),
    )
    task.progress("Checking the export", 0.99)
    export(fitted, card, task.frames, output)
    task.progress("Done", 1)
    return Summary(card, probabilities)
