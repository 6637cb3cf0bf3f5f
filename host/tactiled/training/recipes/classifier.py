"""What every recipe here is made of: a view, a head that scores the classes, and their calibration."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import onnx
from scipy.special import softmax

from tactiled.arrays import Floats, Ints
from tactiled.training.calibration import fit_sharpness, least_familiar
from tactiled.training.features.view import View, extract
from tactiled.training.graph import Graph
from tactiled.training.splits import Split
from tactiled.training.task import Task

#: Rows scored at once, which bounds the table of distances.
ROWS = 1024
#: What a step of e in squared distance from the class costs, against doubt in the scores.
DISTANCE_WEIGHT = 0.3
FAR = 1e12
TRIAL_SAMPLES = 800


class Head(Protocol):
    #: Taught samples that the model keeps, as features, and their classes.
    exemplars: Floats
    exemplar_classes: Ints

    def scores(self, features: Floats, distances: Floats) -> Floats:
        """[N, K], near 1 for the right class and 0 for the others. `distances` are squared, to exemplars."""

    def emit(self, graph: Graph, features: str, distances: str) -> str:
        """The same, in the graph."""


def squared_distances(a: Floats, b: Floats) -> Floats:
    table = a @ (-2 * b).T
    table += np.einsum("ij,ij->i", a, a)[:, None]
    table += np.einsum("ij,ij->i", b, b)
    return np.maximum(table, 0, out=table)


def answer(head: Head, features: Floats) -> tuple[Floats, Floats]:
    """The scores, and the squared distance to the nearest exemplar of the class that scores best."""
    scores, gaps = [], []
    for start in range(0, len(features), ROWS):
        rows = features[start : start + ROWS]
        distances = squared_distances(rows, head.exemplars)
        scores.append(head.scores(rows, distances))
        gaps.append(gap_to_best(scores[-1], distances, head.exemplar_classes))
    return np.concatenate(scores), np.concatenate(gaps)


def gap_to_best(scores: Floats, distances: Floats, classes: Ints) -> Floats:
    return distances.min(axis=1, where=classes == scores.argmax(axis=1)[:, None], initial=FAR)


def trial_folds(task: Task) -> list[Split]:
    """As many of the tuning folds as it takes to calibrate."""
    folds = task.tuning_folds()
    return folds[: np.searchsorted(np.cumsum([len(test) for _, test in folds]), TRIAL_SAMPLES) + 1]


@dataclass(frozen=True)
class Trial:
    """What heads answered for samples that they had not seen."""

    scores: Floats
    gaps: Floats
    classes: Ints

    @classmethod
    def of(cls, answers: list[tuple[Floats, Floats]], folds: list[Split], classes: Ints) -> "Trial":
        scores, gaps = (np.concatenate(parts) for parts in zip(*answers, strict=True))
        return cls(scores, gaps, np.concatenate([classes[test] for _, test in folds]))


class Classifier:
    """A sample is familiar when one class clearly wins, and it lies as near that class as its members do."""

    def __init__(
        self, shape: tuple[int, ...], view: View, head: Head, trial: Trial, details: dict[str, Any]
    ) -> None:
        self.shape, self.view, self.head, self.details = shape, view, head, details
        self.count = trial.scores.shape[1]
        self.sharpness = fit_sharpness(trial.scores, trial.classes)[0]
        # Distances below the floor count as none, or a class of near copies would refuse any noise.
        self.floor = max(
            0.1 * float(np.median(trial.gaps)), 1e-3 * float(head.exemplars.var(axis=0).sum()), 1e-9
        )
        logs = np.log(trial.gaps + self.floor)
        usual = np.median(logs)
        self.usual_gaps = np.full(self.count, usual, np.float32)
        for index in np.unique(trial.classes):
            own = logs[trial.classes == index]
            self.usual_gaps[index] += (np.median(own) - usual) * len(own) / (len(own) + 3)
        self.threshold = least_familiar(self._likeness(trial.scores, trial.gaps))

    def predict(self, frames: Floats) -> tuple[Floats, Floats]:
        scores, gaps = answer(self.head, extract(self.view, frames))
        return softmax(scores * self.sharpness, axis=1), self._likeness(scores, gaps) - self.threshold

    def _likeness(self, scores: Floats, gaps: Floats) -> Floats:
        best = scores.argmax(axis=1)
        doubt = np.linalg.norm(scores - np.eye(self.count)[best], axis=1)
        return DISTANCE_WEIGHT * (self.usual_gaps[best] - np.log(gaps + self.floor)) - doubt

    def graph(self) -> onnx.ModelProto:
        graph = Graph(self.shape)
        op = graph.op
        features = self.view(graph)
        exemplars = self.head.exemplars
        halves = exemplars.astype(np.float16)
        stored = halves if np.array_equal(halves, exemplars) else exemplars
        lengths = np.einsum("ij,ij->i", exemplars, exemplars)
        distances = op("Gemm", features, stored, lengths, alpha=-2.0, transB=1)
        distances = op("Relu", op("Add", distances, graph.reduce("SumSquare", features, 1, keep=True)))
        scores = self.head.emit(graph, features, distances)

        best = op("ArgMax", scores, axis=1, keepdims=0)
        others = np.where(self.head.exemplar_classes == np.arange(self.count)[:, None], 0, np.inf)
        gap = graph.reduce("Min", op("Add", distances, op("Gather", others.astype(np.float16), best)), 1)
        doubt = graph.reduce(
            "L2", op("Sub", scores, op("Gather", np.eye(self.count, dtype=np.float16), best)), 1
        )
        strangeness = op("Add", doubt, op("Mul", op("Log", op("Add", gap, self.floor)), DISTANCE_WEIGHT))
        allowed = op("Gather", DISTANCE_WEIGHT * self.usual_gaps - self.threshold, best)
        return graph.model(
            probabilities=(op("Softmax", op("Mul", scores, self.sharpness), axis=1), [self.count]),
            familiarity=(op("Sub", allowed, strangeness), []),
        )


def calibrated(
    task: Task, view: View, learn: Callable[[Floats, Ints, int], Head], details: dict[str, Any]
) -> Classifier:
    """Fits a head on everything, and calibrates it by heads that were fitted without a fold."""
    features, count = extract(view, task.frames), len(task.labels)
    head = learn(features, task.classes, count)
    if task.calibrate:
        folds, answers = trial_folds(task), []
        for train, test in folds:
            task.progress("calibrating", 0.9)
            answers.append(answer(learn(features[train], task.classes[train], count), features[test]))
        trial = Trial.of(answers, folds, task.classes)
    else:  # any sharpness gives the same labels
        trial = Trial(np.eye(count), np.ones(count), np.arange(count))
    return Classifier(task.frames.shape[1:], view, head, trial, details)
