"""DESVM: differential evolution finds the Gaussian SVM's gamma and C."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import sklearn
from sklearn.svm import SVC

from tactiled.arrays import Floats, Ints
from tactiled.training.features.scaling import SCALINGS, paper_scaling
from tactiled.training.features.view import extract
from tactiled.training.recipe import Recipe
from tactiled.training.recipes.classifier import Classifier, calibrated, squared_distances
from tactiled.training.recipes.evolution import GENERATIONS, evolve
from tactiled.training.recipes.svc import Svc
from tactiled.training.splits import Split
from tactiled.training.task import Task

#: log2 of gamma times the mean squared distance between samples, and log2 of C.
BOUNDS = np.array([[-6.0, 5.0], [-2.0, 10.0]])
#: Points are rounded to this many octaves. Accuracy is flat at that scale, and no point is fitted twice.
STEP = 0.5
#: The paper's training set has 350. The cost of a fit grows with the square.
SEARCH_SAMPLES = 500


@dataclass(frozen=True)
class Found:
    gamma: float
    cost: float
    #: The population's accuracy, at first and after each generation.
    best: list[float]
    mean: list[float]


class Accuracy:
    """Cross-validated accuracy at a point, with no more fits than the comparison needs."""

    def __init__(self, features: Floats, classes: Ints, folds: list[Split]) -> None:
        distances = squared_distances(features, features).astype(float)
        self.unit = 1 / max(distances.mean(), 1e-12)
        self._folds = [
            (distances[np.ix_(train, train)], classes[train], distances[np.ix_(test, train)], classes[test])
            for train, test in folds
        ]
        self._tested = sum(len(test) for _, test in folds)
        self._errors: dict[tuple[int, float, float], int] = {}
        #: By fold and gamma: the C from which no multiplier is at its bound, so that more changes nothing.
        self._slack: dict[tuple[int, float], tuple[float, int]] = {}

    def parameters(self, point: Floats) -> tuple[float, float]:
        """gamma and C; C stays 1, as in the paper, where the point has no second number."""
        gamma, cost, *_ = [*(2 ** (round(value / STEP) * STEP) for value in point.tolist()), 1.0]
        return float(gamma * self.unit), cost

    def __call__(self, point: Floats, to_beat: float) -> float:
        gamma, cost = self.parameters(point)
        errors = 0
        for fold in range(len(self._folds)):
            if (fold, gamma, cost) not in self._errors:
                self._errors[fold, gamma, cost] = self._count_errors(fold, gamma, cost)
            errors += self._errors[fold, gamma, cost]
            if 1 - errors / self._tested < to_beat:
                break
        return 1 - errors / self._tested

    def _count_errors(self, fold: int, gamma: float, cost: float) -> int:
        enough, errors = self._slack.get((fold, gamma), (np.inf, 0))
        if cost >= enough:
            return errors
        taught, classes, tested, truth = self._folds[fold]
        svc = SVC(C=cost, kernel="precomputed").fit(np.exp(-gamma * taught), classes)
        errors = int((svc.predict(np.exp(-gamma * tested)) != truth).sum())
        if (largest := np.abs(svc.dual_coef_).max()) < cost:
            self._slack[fold, gamma] = largest, errors
        return errors


def search(features: Floats, task: Task, gamma_only: bool = False) -> Found:
    accuracy = Accuracy(features, task.classes, task.tuning_folds())
    best, mean = [], []
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        generations = evolve(accuracy, BOUNDS[:1] if gamma_only else BOUNDS, np.random.default_rng(task.seed))
        for generation, (population, scores) in enumerate(generations):
            task.progress(f"generation {generation}", 0.9 * (generation / GENERATIONS) ** 0.5)
            best.append(round(float(scores.max()), 5))
            mean.append(round(float(scores.mean()), 5))
            fittest = population[scores == scores.max()]
    # Many points tie. The one in their middle is the least likely to owe its place to luck.
    middle = fittest[((fittest - np.median(fittest, axis=0)) ** 2).sum(axis=1).argmin()]
    return Found(*accuracy.parameters(middle), best, mean)


def _rough_accuracy(task: Task, scaling: str) -> float:
    """Scaling each taxel magnifies those that hold only noise, so it is not always a gain."""
    features = extract(paper_scaling(task.frames, scaling), task.frames)
    accuracy = Accuracy(features, task.classes, task.tuning_folds())
    return max(accuracy(np.array([gamma, 5.0]), 0) for gamma in (-2.0, 0.0, 2.0))


def fit(task: Task) -> Classifier:
    part = task.at_most(SEARCH_SAMPLES)
    scaling = task.options.get("scaling") or max(SCALINGS, key=partial(_rough_accuracy, part))
    view = paper_scaling(task.frames, scaling)
    found = search(extract(view, part.frames), part, task.options.get("gamma_only", False))
    details = {"scaling": scaling, "gamma": found.gamma, "C": found.cost}
    details["convergence"] = {"best": found.best, "mean": found.mean}
    return calibrated(task, view, partial(Svc, gamma=found.gamma, cost=found.cost), details)


DESVM = Recipe(fit, options=("scaling", "gamma_only"), threads=True)
