"""The one interface that every way of learning implements, and the list of those ways."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import onnx

from tactiled.arrays import Floats
from tactiled.errors import DataError
from tactiled.training.splits import Split
from tactiled.training.task import Task


class Fitted(Protocol):
    @property
    def details(self) -> dict[str, Any]:
        """What was chosen, as plain JSON values, for the model's card."""

    def predict(self, frames: Floats) -> tuple[Floats, Floats]:
        """Probabilities [N, K] and familiarity [N], which is below 0 for what was not taught.

        Computed by the library that did the training, since the export is checked against it.
        """

    def graph(self) -> onnx.ModelProto:
        """The same, from the input `frames` to the outputs `probabilities` and `familiarity`."""


@dataclass(frozen=True)
class Recipe:
    fit: Callable[[Task], Fitted]
    #: How many of the five folds are fitted for the score. A slow recipe scores on fewer, or none.
    scored_folds: int = 5
    #: The keys of `Task.options` that it reads.
    options: tuple[str, ...] = ()
    #: Whether the last fold's fit is the model, where a second fit on everything would take too long.
    keeps_fold: bool = False
    #: Whether fits run side by side in threads. Not for a library that fills the cores by itself.
    threads: bool = False


#: Name to "module:attribute", so that nothing heavy is imported until it is asked for.
RECIPES = {
    "auto": "recipes.auto:AUTO",
    "svm": "recipes.auto:SVM",
    "desvm": "recipes.desvm:DESVM",
    "gnb": "recipes.baselines:GNB",
    "knn": "recipes.baselines:KNN",
    "tree": "recipes.baselines:TREE",
    "forest": "recipes.baselines:FOREST",
    "plain-svm": "recipes.baselines:PLAIN_SVM",
}


def find_recipe(name: str, options: Mapping[str, Any] | None = None) -> Recipe:
    recipe = _load(name)
    for option in set(options or ()) - set(recipe.options):
        raise DataError(f"--{option.replace('_', '-')} does not apply to the recipe {name}. Leave it out.")
    return recipe


def _load(name: str) -> Recipe:
    if name in RECIPES:
        module, attribute = RECIPES[name].split(":")
        return getattr(importlib.import_module(f"tactiled.training.{module}"), attribute)
    from tactiled.training.networks.catalog import NETWORKS

    names = [*RECIPES, "cnn", *NETWORKS]
    if name not in names:
        raise DataError(f"no recipe is called {name!r}. Choose from {', '.join(names)}.")
    from tactiled.training.networks.recipes import network_recipe

    return network_recipe(name)


def fit_and_test(recipe: Recipe, task: Task, split: Split) -> tuple[Fitted, Floats]:
    """Fits on one side of a split, and gives the other side's probabilities over all of the task's labels."""
    train, test = split
    fitted = recipe.fit(task.take(train))
    probabilities = np.zeros((len(test), len(task.labels)), np.float32)
    probabilities[:, np.unique(task.classes[train])] = fitted.predict(task.frames[test])[0]
    return fitted, probabilities
