"""The least-squares SVM: all classes from one linear system, which makes a wide search affordable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from tactiled.arrays import Floats, Ints
from tactiled.training.graph import Graph
from tactiled.training.recipes.classifier import ROWS, answer, gap_to_best, squared_distances
from tactiled.training.splits import spread_over_classes

#: Past this many samples a random subset carries the solution, so time and size stop growing with N².
MOST_EXEMPLARS = 5000
REDUCED_EXEMPLARS = 2500


@dataclass(frozen=True)
class Kernel:
    """exp(-gamma·sqrt(d² + rounding)), scaled to 1 at d = 0, where d² averages 1 over the data.

    With little rounding this is the Laplacian kernel; with much, it nears the Gaussian.
    """

    gamma: float
    rounding: float
    ridge: float

    def __call__(self, distances: Floats) -> Floats:
        values = np.sqrt(distances + np.float32(self.rounding))
        values -= np.float32(self.rounding**0.5)
        values *= np.float32(-self.gamma)
        return np.exp(values, out=values)

    def emit(self, graph: Graph, distances: str) -> str:
        root = graph.op("Sqrt", graph.op("Add", distances, self.rounding))
        return graph.op("Exp", graph.op("Mul", graph.op("Sub", root, self.rounding**0.5), -self.gamma))


def solve(gram: Floats, targets: Floats, ridge: float) -> Floats:
    """Overwrites `gram`."""
    return linalg.cho_solve((_factor(gram, ridge), True), targets, check_finite=False)


def _factor(gram: Floats, ridge: float) -> Floats:
    # Rounding in float32 grows with the size, and must not make near copies look indefinite.
    gram.flat[:: len(gram) + 1] += ridge + 4e-7 * len(gram)
    return linalg.cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)


def one_hot(classes: Ints, count: int) -> Floats:
    return np.eye(count, dtype=np.float32)[classes]


class LeastSquares:
    def __init__(
        self, features: Floats, classes: Ints, count: int, kernel: Kernel, halves: bool = False
    ) -> None:
        self.kernel = kernel
        kept: Ints = np.arange(len(features))
        if len(features) > MOST_EXEMPLARS:
            kept = spread_over_classes(classes, REDUCED_EXEMPLARS)
        # Rounded before the fit, so that the file can hold halves and still be the same model.
        self.exemplars = features[kept].astype(np.float16).astype(np.float32) if halves else features[kept]
        self.exemplar_classes = classes[kept]
        gram = np.empty((len(kept), len(kept)), np.float32)
        for start in range(0, len(kept), ROWS):
            gram[start : start + ROWS] = self._similarities(self.exemplars[start : start + ROWS])
        targets = one_hot(classes, count)
        if len(kept) == len(features):
            self.weights = solve(gram, targets, kernel.ridge)
        else:
            self.weights = self._solve_reduced(gram, features, targets)

    def scores(self, features: Floats, distances: Floats) -> Floats:
        return self.kernel(distances) @ self.weights

    def emit(self, graph: Graph, features: str, distances: str) -> str:
        return graph.op("MatMul", self.kernel.emit(graph, distances), self.weights)

    def _similarities(self, features: Floats) -> Floats:
        return self.kernel(squared_distances(features, self.exemplars))

    def _solve_reduced(self, gram: Floats, features: Floats, targets: Floats) -> Floats:
        """Nyström's method: every sample shapes the weights of the exemplars."""
        root = _factor(gram, 0)
        products, aims = np.zeros_like(root), np.zeros((len(root), targets.shape[1]), np.float32)
        for start in range(0, len(features), ROWS):
            rows = slice(start, start + ROWS)
            basis = linalg.solve_triangular(root, self._similarities(features[rows]).T, lower=True)
            products += basis @ basis.T
            aims += basis @ targets[rows]
        weights = solve(products, aims, self.kernel.ridge + 2e-6 * len(features))
        return linalg.solve_triangular(root, weights, lower=True, trans="T")


def try_kernels(
    kernels: Sequence[Kernel], features: Floats, classes: Ints, count: int, tested: Floats
) -> list[tuple[Floats, Floats]]:
    """What `answer` gives for `tested`, by one machine a kernel. Several share their distances."""
    if len(kernels) == 1:
        return [answer(LeastSquares(features, classes, count, kernels[0]), tested)]
    within, across = squared_distances(features, features), squared_distances(tested, features)
    scores = [
        kernel(across) @ solve(kernel(within), one_hot(classes, count), kernel.ridge) for kernel in kernels
    ]
    return [(each, gap_to_best(each, across, classes)) for each in scores]
