"""scikit-learn's Gaussian SVM, exported as matrix products."""

import numpy as np
from scipy.special import expit
from sklearn.svm import SVC

from tactiled.arrays import Floats, Ints
from tactiled.training.graph import Graph
from tactiled.training.recipes.classifier import ROWS, squared_distances

#: From this many taxels, one matrix product for the kernel is far quicker than libsvm's own loop.
WIDE = 300
#: That table takes 8 bytes a pair.
MOST_TABULATED = 10_000


class Svc:
    """A class scores by its worst duel, so one that wins them all is the answer here and in scikit-learn."""

    def __init__(self, features: Floats, classes: Ints, count: int, gamma: float, cost: float) -> None:
        self.count, self.gamma = count, gamma
        self.svc = SVC(C=cost, gamma=gamma, decision_function_shape="ovo")
        if features.shape[1] >= WIDE and len(features) <= MOST_TABULATED:
            table = np.empty((len(features), len(features)))
            for start in range(0, len(features), ROWS):
                rows = slice(start, start + ROWS)
                table[rows] = np.exp(-gamma * squared_distances(features[rows], features))
            self.svc.set_params(kernel="precomputed").fit(table, classes)
        else:
            self.svc.fit(features, classes)
        self.exemplars = features[self.svc.support_]
        self.exemplar_classes = classes[self.svc.support_]

    def scores(self, features: Floats, distances: Floats) -> Floats:
        present = self.svc.classes_
        first, second = np.triu_indices(len(present), 1)
        if self.svc.kernel == "precomputed":
            features = np.zeros((len(features), self.svc.shape_fit_[0]))
            features[:, self.svc.support_] = np.exp(-self.gamma * distances)
        margins = self.svc.decision_function(features).reshape(len(features), -1) * self._sign
        duels = np.full((len(features), len(present), len(present)), np.inf, np.float32)
        duels[:, first, second], duels[:, second, first] = margins, -margins
        scores = np.zeros((len(features), self.count), np.float32)
        scores[:, present] = expit(2 * duels.min(axis=2))
        return scores

    def emit(self, graph: Graph, features: str, distances: str) -> str:
        """A support vector takes part only in its own class's duels, so each class has one small product."""
        op, count = graph.op, self.count
        members = np.zeros((count, self.svc.n_support_.max()), np.int32)
        weights = np.zeros((*members.shape, count), np.float32)
        for own in range(count):
            rows = np.flatnonzero(self.exemplar_classes == own)
            members[own, : len(rows)] = rows
            towards_own = np.where(np.arange(count - 1) < own, -self._sign, self._sign)
            weights[own, : len(rows)] = np.insert(
                self.svc.dual_coef_[:, rows].T * towards_own, own, 0, axis=1
            )
        offsets = np.zeros((count, count))
        offsets[np.triu_indices(count, 1)] = self.svc.intercept_ * self._sign
        offsets = offsets - offsets.T + np.diag(np.full(count, np.inf))

        kernel = op("Exp", op("Mul", distances, -self.gamma))
        # Gather would do, but copies single numbers several times slower.
        by_class = op("GatherElements", kernel, graph.for_each(kernel, members.ravel()), axis=1)
        support = op("MatMul", op("Reshape", by_class, [0, count, 1, -1]), 2 * weights)
        support = op("Reshape", support, [0, count, count])
        duels = op("Add", op("Sub", support, op("Transpose", support, perm=[0, 2, 1])), 2 * offsets)
        return op("Sigmoid", graph.reduce("Min", duels, 2))

    @property
    def _sign(self) -> int:
        """With two classes, scikit-learn's margin favours the second instead of the first."""
        return -1 if len(self.svc.classes_) == 2 else 1
