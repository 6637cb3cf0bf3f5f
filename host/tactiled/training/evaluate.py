"""The DESVM paper's tables and figures, for any data and any recipes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from tactiled.arrays import Floats, Ints
from tactiled.errors import DataError
from tactiled.training.parallel import run_all
from tactiled.training.recipe import Recipe, find_recipe, fit_and_test
from tactiled.training.report import Chart, Confusion, Section, Table
from tactiled.training.splits import Split
from tactiled.training.task import Progress, Task, part_of

COMPARED = ("gnb", "knn", "tree", "forest", "plain-svm", "desvm", "auto")
MEASURES = ("Accuracy", "Precision", "Recall", "F1")
TEST_SHARE = 0.3
NOTHING_HELD_OUT = (
    "nothing can be held out: each class lies in one group, or is copies of one frame. "
    "Record more, or pass --group-from none if the samples are independent."
)


@dataclass(frozen=True)
class Answers:
    """Of one fit on one split."""

    truth: Ints
    given: Ints
    details: Mapping[str, Any]

    def measures(self) -> Floats:
        """Eq. 14-17 in percent; all but accuracy are means over the classes that were tested."""
        macro = precision_recall_fscore_support(
            self.truth, self.given, labels=np.unique(self.truth), average="macro", zero_division=0
        )
        return 100 * np.array([(self.truth == self.given).mean(), *macro[:3]])


def run_splits(recipe: Recipe, task: Task, splits: Sequence[Split]) -> list[Answers]:
    def one(index: int, progress: Progress) -> Answers:
        step = part_of(progress, 0, 1, f"split {index + 1}/{len(splits)}: ")
        step("fitting", 0)
        fitted, probabilities = fit_and_test(
            recipe, replace(task, progress=step, calibrate=False), splits[index]
        )
        return Answers(task.classes[splits[index][1]], probabilities.argmax(axis=1), fitted.details)

    return run_all([partial(one, index) for index in range(len(splits))], task.progress, recipe.threads)


def compare(task: Task, names: Sequence[str], repeats: int = 10, folds: int = 10) -> list[Section]:
    """Every recipe meets the same splits. `folds` may be 0."""
    shuffled, crossed = task.shuffled(TEST_SHARE, repeats), task.folds(folds) if folds else []
    if not shuffled:
        raise DataError(NOTHING_HELD_OUT)
    answers = {
        name: run_splits(recipe, own, shuffled + crossed) for name, recipe, own in _each_recipe(task, names)
    }
    random = {name: given[: len(shuffled)] for name, given in answers.items()}
    means = {name: np.mean([each.measures() for each in given], axis=0) for name, given in random.items()}
    share = np.mean([len(test) for _, test in shuffled]) / len(task)
    sections: list[Section] = [
        Table(
            "Random splits",
            ["Recipe", *(f"{measure} %" for measure in MEASURES)],
            [[name, *mean.tolist()] for name, mean in means.items()],
            f"Mean of {len(shuffled)} splits, each holding out {share:.0%} of the {task.held_out}.",
        )
    ]
    if len(means) > 1:
        series = dict(zip(MEASURES, np.array(list(means.values())).T.tolist(), strict=True))
        sections.append(Chart("Recipes compared", "Recipe", "%", list(means), series, "points"))
    if crossed:
        sections += _cross_validation({name: given[len(shuffled) :] for name, given in answers.items()})
    sections += [
        _convergence(name, given) for name, given in random.items() if "convergence" in given[0].details
    ]
    return sections + [confusion(name, task.labels, given) for name, given in random.items()]


def untaught(task: Task, names: Sequence[str], left_out: int, repeats: int = 10) -> list[Section]:
    """Leaves some classes out of training, others in each repeat, and sees whether they are refused."""
    if not 0 < left_out <= len(task.labels) - 2:
        raise DataError(f"--untaught must leave two of the {len(task.labels)} classes to teach. Give fewer.")
    splits = task.shuffled(0.2, repeats)
    if not splits:
        raise DataError(NOTHING_HELD_OUT)

    def one(recipe: Recipe, own: Task, index: int, progress: Progress) -> list[float]:
        absent = np.random.default_rng([task.seed, index]).permutation(len(task.labels))[:left_out]
        strange = np.isin(task.classes, absent)
        train, test = (rows[~strange[rows]] for rows in splits[index])
        if not len(test) or len(set(task.classes[train])) < 2:
            raise DataError(NOTHING_HELD_OUT)
        fitted = recipe.fit(replace(own, progress=progress).take(train))
        taught, others = (fitted.predict(task.frames[rows])[1] for rows in (test, strange))
        auroc = roc_auc_score(
            np.arange(len(test) + len(others)) < len(test), np.concatenate([taught, others])
        )
        return [(taught >= 0).mean(), (others < 0).mean(), auroc]

    rows: list[list[str | int | float]] = []
    for name, recipe, own in _each_recipe(task, names):
        jobs = [partial(one, recipe, own, index) for index in range(len(splits))]
        rows.append([name, *(100 * np.mean(run_all(jobs, own.progress, recipe.threads), axis=0)).tolist()])
    caption = (
        f"Mean of {len(splits)} splits, each with {left_out} of the {len(task.labels)} classes untaught."
    )
    return [
        Table(
            "Untaught objects", ["Recipe", "Taught, known %", "Untaught, refused %", "AUROC %"], rows, caption
        )
    ]


def confusion(name: str, labels: Sequence[str], answers: Sequence[Answers]) -> Confusion:
    counts = np.zeros((len(labels), len(labels)), int)
    for each in answers:
        np.add.at(counts, (each.truth, each.given), 1)
    caption = f"Summed over {len(answers)} splits." if len(answers) > 1 else ""
    return Confusion(f"Confusion: {name}", list(labels), counts.tolist(), caption)


def _each_recipe(task: Task, names: Sequence[str]) -> list[tuple[str, Recipe, Task]]:
    """Each recipe with the options that it reads, and its part of the progress."""
    recipes = {name: find_recipe(name) for name in names}
    for option in set(task.options).difference(*(recipe.options for recipe in recipes.values())):
        find_recipe(names[0], {option: None})
    return [
        (
            name,
            recipe,
            replace(
                task,
                options={key: value for key, value in task.options.items() if key in recipe.options},
                progress=part_of(
                    task.progress, index / len(recipes), (index + 1) / len(recipes), f"{name}: "
                ),
            ),
        )
        for index, (name, recipe) in enumerate(recipes.items())
    ]


def _cross_validation(answers: dict[str, list[Answers]]) -> list[Section]:
    series = {name: [float(each.measures()[0]) for each in given] for name, given in answers.items()}
    folds = len(next(iter(series.values())))
    rows: list[list[str | int | float]] = [
        [name, float(np.mean(values)), float(np.std(values))] for name, values in series.items()
    ]
    return [
        Table("Cross-validation", ["Recipe", "Accuracy %", "SD"], rows, f"{folds} stratified folds."),
        Chart("Accuracy by fold", "Fold", "Accuracy %", list(range(1, folds + 1)), series),
    ]


def _convergence(name: str, answers: Sequence[Answers]) -> Chart:
    series = {
        f"{kind} of the population": (
            100 * np.mean([each.details["convergence"][kind] for each in answers], axis=0)
        ).tolist()
        for kind in ("best", "mean")
    }
    generations = list(range(len(answers[0].details["convergence"]["best"])))
    caption = "Fitness is accuracy cross-validated inside the training part; mean over the splits."
    return Chart(f"Convergence: {name}", "Generation", "Fitness %", generations, series, caption=caption)
