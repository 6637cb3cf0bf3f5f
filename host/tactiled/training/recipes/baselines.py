"""The five classifiers that the DESVM paper compares itself with, on scaled taxels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from onnx import TensorProto
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from tactiled.arrays import Floats, Ints
from tactiled.training.features.scaling import paper_scaling
from tactiled.training.graph import Graph
from tactiled.training.recipe import Recipe
from tactiled.training.recipes.classifier import Classifier, Head, calibrated
from tactiled.training.recipes.svc import Svc
from tactiled.training.splits import spread_over_classes
from tactiled.training.task import Task

NEIGHBOURS = 5
#: Kept only to tell what was taught from what was not.
EXEMPLARS_PER_CLASS = 20


class _Estimator:
    """A scikit-learn classifier whose own probabilities are its scores."""

    def __init__(self, estimator: Any, features: Floats, classes: Ints, count: int, keep: int = 0) -> None:
        self.estimator, self.count = estimator.fit(features, classes), count
        kept = spread_over_classes(classes, keep or EXEMPLARS_PER_CLASS * count)
        self.exemplars, self.exemplar_classes = features[kept], classes[kept]

    def scores(self, features: Floats, distances: Floats) -> Floats:
        scores = np.zeros((len(features), self.count), np.float32)
        scores[:, self.estimator.classes_] = self.estimator.predict_proba(features)
        return scores


class Bayes(_Estimator):
    def __init__(self, features: Floats, classes: Ints, count: int, seed: int) -> None:
        # scikit-learn's 1e-9 lets one taxel that a class never touched outvote all others, past float32.
        super().__init__(GaussianNB(var_smoothing=1e-3), features.astype(float), classes, count)
        self.exemplars = self.exemplars.astype(np.float32)

    def emit(self, graph: Graph, features: str, distances: str) -> str:
        op, bayes = graph.op, self.estimator
        offsets = op("Sub", op("Unsqueeze", features, [1]), bayes.theta_)
        misfit = graph.reduce("SumSquare", op("Mul", offsets, (2 * bayes.var_) ** -0.5), 2)
        prior = np.log(bayes.class_prior_) - np.log(bayes.var_).sum(axis=1) / 2
        return op("Softmax", op("Sub", prior - prior.mean(), misfit), axis=1)


class Neighbours(_Estimator):
    def __init__(self, features: Floats, classes: Ints, count: int, seed: int) -> None:
        neighbours = KNeighborsClassifier(min(NEIGHBOURS, len(features) // count or 1))
        super().__init__(neighbours, features, classes, count, keep=len(features))

    def emit(self, graph: Graph, features: str, distances: str) -> str:
        _, nearest = graph.ops("TopK", 2, distances, [self.estimator.n_neighbors], axis=1, largest=0)
        voters = graph.op("Gather", self.exemplar_classes.astype(np.int32), nearest)
        return graph.reduce("Mean", graph.op("Gather", np.eye(self.count), voters), 1)


class Trees(_Estimator):
    def emit(self, graph: Graph, features: str, distances: str) -> str:
        """Walks every tree at once, a level a step. A leaf leads to itself."""
        op = graph.op
        trees = [each.tree_ for each in getattr(self.estimator, "estimators_", [self.estimator])]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]], dtype=np.int32)
        sides = [np.stack([tree.children_left, tree.children_right], axis=1) for tree in trees]
        children = np.concatenate(
            [np.where(s < 0, np.arange(len(s))[:, None], s) + r for s, r in zip(sides, roots, strict=True)]
        )
        columns = np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32)
        exact = np.concatenate([tree.threshold for tree in trees])
        limits = exact.astype(np.float32)
        limits = np.where(limits > exact, np.nextafter(limits, np.float32(-np.inf)), limits)
        leaves = np.concatenate(sides)[:, 0] < 0
        shares = np.concatenate([tree.value[tree.children_left < 0, 0].astype(np.float32) for tree in trees])
        verdicts, verdict_of = np.unique(shares, axis=0, return_inverse=True)
        verdict_at = np.zeros(len(leaves), np.int32)
        verdict_at[leaves] = verdict_of.ravel()

        nodes = graph.for_each(features, roots)
        for _ in range(max(tree.max_depth for tree in trees)):
            values = op("GatherElements", features, op("Gather", columns, nodes), axis=1)
            right = op("Cast", op("Greater", values, op("Gather", limits, nodes)), to=TensorProto.INT32)
            nodes = op("Gather", children.ravel().astype(np.int32), op("Add", op("Add", nodes, nodes), right))
        return graph.reduce("Mean", op("Gather", verdicts, op("Gather", verdict_at, nodes)), 1)


def _tree(features: Floats, classes: Ints, count: int, seed: int) -> Head:
    return Trees(DecisionTreeClassifier(random_state=seed), features, classes, count)


def _forest(features: Floats, classes: Ints, count: int, seed: int) -> Head:
    return Trees(RandomForestClassifier(random_state=seed), features, classes, count)


def _plain_svm(features: Floats, classes: Ints, count: int, seed: int) -> Head:
    """scikit-learn's defaults: C = 1, gamma = "scale"."""
    return Svc(features, classes, count, gamma=1 / (features.shape[1] * float(features.var()) or 1), cost=1)


def _fit(make: Callable[..., Head], task: Task) -> Classifier:
    scaling = task.options.get("scaling", "minmax")
    return calibrated(
        task, paper_scaling(task.frames, scaling), partial(make, seed=task.seed), {"scaling": scaling}
    )


# Forests fitted in several threads trample each other's warning filters, and flood the terminal.
GNB, KNN, TREE, FOREST, PLAIN_SVM = (
    Recipe(partial(_fit, make), options=("scaling",), threads=make is not _forest)
    for make in (Bayes, Neighbours, _tree, _forest, _plain_svm)
)
