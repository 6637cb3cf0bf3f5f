"""The default recipe: validation picks the views, then the metric, then the kernel of an SVM."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial, reduce

import numpy as np

from tactiled.arrays import Floats
from tactiled.training.calibration import fit_sharpness
from tactiled.training.features import invariant, positional
from tactiled.training.features.scaling import balance
from tactiled.training.features.view import View, extract, joined, projected, scaled
from tactiled.training.recipe import Recipe
from tactiled.training.recipes import metrics
from tactiled.training.recipes.classifier import Classifier, Trial, squared_distances, trial_folds
from tactiled.training.recipes.least_squares import Kernel, LeastSquares, one_hot, solve, try_kernels
from tactiled.training.splits import Split, spread_over_classes
from tactiled.training.task import Task


@dataclass(frozen=True)
class Candidate:
    name: str
    make: Callable[[Floats], View]
    #: Whether each of its numbers is scaled to count alike.
    standardised: bool
    #: The shortest side of a pad on which it means anything.
    least_side: int = 1


INVARIANT = (
    Candidate("shape", invariant.shape, standardised=True),
    Candidate("texture", invariant.texture, standardised=True, least_side=8),
)
POSITIONAL = (
    Candidate("taxels", positional.taxels, standardised=False),
    Candidate("ranks", positional.ranks, standardised=False),
    Candidate("pattern", positional.pattern, standardised=False),
    Candidate("layout", positional.layout, standardised=False, least_side=4),
)
KERNELS = (
    metrics.PILOT,
    Kernel(gamma=1.5, rounding=0.3, ridge=0.003),
    Kernel(gamma=3.0, rounding=0.05, ridge=0.01),
    Kernel(gamma=0.7, rounding=0.002, ridge=0.1),
)
METRICS: dict[str, metrics.Metric | None] = {
    "plain": None,
    "whitened": metrics.whitened,
    "learned": metrics.learned,
}
#: Choices are made on this many samples, so that their cost does not grow with the data.
SEARCH_SAMPLES = 1200
METRIC_SAMPLES = 4200
METRIC_FEATURES = 800
MOST_VIEWS = 3
#: A further view or metric must cut the loss to this share, or it is likelier luck than gain.
WORTHWHILE = 0.98


def fit(candidates: Sequence[Candidate], task: Task) -> Classifier:
    search = task.at_most(SEARCH_SAMPLES)
    folds = trial_folds(search)
    weights, view = _choose_views(candidates, search, folds)
    features = extract(view, search.frames)
    task.progress("choosing the kernel", 0.5)
    metric, kernel, trial = _choose_machine(features, search, folds)

    task.progress("fitting", 0.8)
    if search is not task:
        features = extract(view, task.frames)
        trial = _try(metric, [kernel], features, task, trial_folds(task))[0]
    if (matrix := _fit_metric(metric, features, task, np.arange(len(task)))) is not None:
        view, features = projected(view, matrix), features @ matrix.astype(np.float32)
    head = LeastSquares(features, task.classes, len(task.labels), kernel, halves=True)
    details = {"views": weights, "metric": metric, "kernel": asdict(kernel), "exemplars": len(head.exemplars)}
    return Classifier(task.frames.shape[1:], view, head, trial, details)


def _choose_views(
    candidates: Sequence[Candidate], task: Task, folds: list[Split]
) -> tuple[dict[str, float], View]:
    """The best view, then whichever others add to it. Their weights are their shares of the distance."""
    scales, distances = {}, {}
    usable = [each for each in candidates if min(task.frames.shape[2:]) >= each.least_side]
    for index, candidate in enumerate(usable):
        task.progress(f"trying the view '{candidate.name}'", 0.3 * index / len(usable))
        view = candidate.make(task.frames)
        values = extract(view, task.frames)
        origin, gain = balance(values, candidate.standardised)
        values = (values - origin) * gain
        scales[candidate.name] = view, origin, gain
        distances[candidate.name] = squared_distances(values, values)
    targets = one_hot(task.classes, len(task.labels))
    truth = np.concatenate([task.classes[test] for _, test in folds])

    def loss(weights: dict[str, float]) -> float:
        gram = metrics.PILOT(reduce(np.add, (weight * distances[name] for name, weight in weights.items())))
        scores = [
            gram[test][:, train] @ solve(gram[train][:, train], targets[train], metrics.PILOT.ridge)
            for train, test in folds
        ]
        return fit_sharpness(np.concatenate(scores), truth)[1]

    alone = {name: loss({name: 1.0}) for name in distances}
    first, *others = sorted(alone, key=alone.__getitem__)
    chosen, least = {first: 1.0}, alone[first]
    task.progress("combining views", 0.4)
    for name in others:
        if len(chosen) == MOST_VIEWS:
            break
        share = 0.5 if alone[name] < 2 * least else 0.25
        mixed = {kept: weight * (1 - share) for kept, weight in chosen.items()} | {name: share}
        if (mixed_loss := loss(mixed)) < WORTHWHILE * least:
            chosen, least = mixed, mixed_loss
    parts = [(*scales[name], weight) for name, weight in chosen.items()]
    return chosen, joined([scaled(view, origin, gain * weight**0.5) for view, origin, gain, weight in parts])


def _choose_machine(features: Floats, task: Task, folds: list[Split]) -> tuple[str, Kernel, Trial]:
    found = []
    for metric in METRICS if features.shape[1] <= METRIC_FEATURES else ["plain"]:
        for kernel, trial in zip(KERNELS, _try(metric, KERNELS, features, task, folds), strict=True):
            loss = fit_sharpness(trial.scores, trial.classes)[1]
            found.append((loss * WORTHWHILE if metric == "plain" else loss, metric, kernel, trial))
        task.progress("choosing the kernel", 0.5 + 0.3 * len(found) / (len(METRICS) * len(KERNELS)))
    return min(found, key=lambda entry: entry[0])[1:]


def _try(
    metric: str, kernels: Sequence[Kernel], features: Floats, task: Task, folds: list[Split]
) -> list[Trial]:
    """The metric uses the labels, so it is fitted afresh in each fold."""
    by_fold = []
    for train, test in folds:
        matrix = _fit_metric(metric, features, task, train)
        mapped = features if matrix is None else features @ matrix.astype(np.float32)
        by_fold.append(
            try_kernels(kernels, mapped[train], task.classes[train], len(task.labels), mapped[test])
        )
    return [Trial.of(list(answers), folds, task.classes) for answers in zip(*by_fold, strict=True)]


def _fit_metric(name: str, features: Floats, task: Task, rows: np.ndarray) -> Floats | None:
    metric = METRICS[name]
    rows = rows[spread_over_classes(task.classes[rows], METRIC_SAMPLES)]
    return None if metric is None else metric(features[rows], task.classes[rows], len(task.labels))


AUTO = Recipe(partial(fit, INVARIANT + POSITIONAL), threads=True)
SVM = Recipe(partial(fit, INVARIANT), threads=True)
