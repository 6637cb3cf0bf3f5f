"""The four studies of the palm paper, for any data and any recipes."""

from collections.abc import Sequence

import numpy as np

from tactiled.errors import DataError
from tactiled.inference.exploration import RULES
from tactiled.training.evaluate import NOTHING_HELD_OUT, Answers, confusion
from tactiled.training.networks.options import read_options
from tactiled.training.recipe import find_recipe
from tactiled.training.report import Chart, Confusion, Section, Table
from tactiled.training.task import Task
from tactiled.training.trials import Outcome, Trial, explored, joined, run_trials

STUDIES = ("resolution", "networks", "pairs", "touches")
TEST_SHARE = 0.5
RESOLUTIONS = (16, 32, 64, 128, 256, 512)
MAX_TOUCHES = 10
#: Where the user names none.
DEFAULT_NETWORK = "resnet18"
DEFAULT_RECIPES = ("cnn", "auto")
SPREAD = ["Min %", "Max %", "Mean %", "SD"]

#: Each method's outcome on each split.
Results = dict[str, list[Outcome]]


def run(
    task: Task, studies: Sequence[str], recipes: Sequence[str], resolutions: Sequence[int], repeats: int
) -> list[Section]:
    """The studies share their splits and, where they can, their fits."""
    compared, enlarged = _plan(task, studies, list(dict.fromkeys(recipes)), sorted(set(resolutions)))
    splits = task.shuffled(TEST_SHARE, repeats)
    if not splits:
        raise DataError(NOTHING_HELD_OUT)
    trials = [*compared.values(), *(trial for sizes in enlarged.values() for trial in sizes.values())]
    outcomes = iter(run_trials(task, trials, splits))
    singles = {name: next(outcomes) for name in compared}
    labels = list(task.labels)

    sections: list[Section] = []
    for name, sizes in enlarged.items():
        sections += _resolution(name, {size: next(outcomes) for size in sizes}, labels)
    if "networks" in studies:
        sections += _networks(singles, labels)
    names = list(singles)
    pairs = {f"{names[0]}+{name}": joined(singles[names[0]], singles[name]) for name in names[1:]}
    if "pairs" in studies:
        caption = "A pair answers with the mean of its probabilities."
        sections.append(Table("Pairs", ["Model", *SPREAD], _spreads(singles | pairs), caption))
    if "touches" in studies:
        sections += _touches(singles | dict(list(pairs.items())[:1]), labels)
    return sections


def _plan(
    task: Task, studies: Sequence[str], recipes: list[str], resolutions: list[int]
) -> tuple[dict[str, Trial], dict[str, dict[str, Trial]]]:
    """The recipes to compare, and the networks at each resolution. Mistakes are found before any fit."""
    for study in set(studies) - set(STUDIES):
        raise DataError(f"no study is called {study!r}. Choose from {', '.join(STUDIES)}.")
    compared = (recipes or list(DEFAULT_RECIPES)) if set(studies) - {"resolution"} else []
    if "pairs" in studies and len(compared) < 2:
        raise DataError("the study of pairs needs two recipes or more. Add another --recipe.")
    enlarged = (recipes or [DEFAULT_NETWORK]) if "resolution" in studies else []
    takes = {name: find_recipe(name).options for name in (*compared, *enlarged)}
    enlarged = [name for name in enlarged if "resolution" in takes[name]]
    if "resolution" in studies and not enlarged:
        raise DataError(
            f"the study of resolution needs a pretrained network. Add --recipe {DEFAULT_NETWORK}."
        )
    if resolutions and not enlarged:
        raise DataError("--resolutions belongs to --study resolution. Add that, or leave it out.")
    for option in set(task.options).difference(*(takes[name] for name in (*compared, *enlarged))):
        raise DataError(f"--{option.replace('_', '-')} applies to none of these recipes. Leave it out.")

    def trial(name: str, sized: bool = False, **changes: int) -> Trial:
        options = {key: value for key, value in task.options.items() if key in takes[name]} | changes
        if "weights" in takes[name]:
            from tactiled.training.networks.backbones import find_weights

            find_weights(name, read_options(options).weights)
        return Trial(name, options, sized)

    return (
        {name: trial(name, sized="networks" in studies) for name in compared},
        {
            name: {f"{side}x{side}": trial(name, resolution=side) for side in resolutions or RESOLUTIONS}
            for name in enlarged
        },
    )


def _resolution(name: str, results: Results, labels: list[str]) -> list[Section]:
    title, sizes = f"{name}: accuracy against resolution", list(results)
    return [
        Table(title, ["Resolution", *SPREAD], _spreads(results)),
        Chart(title, "Pixels", "Accuracy %", sizes, {name: [_mean(results[size]) for size in sizes]}),
        _by_class(f"{name}: accuracy of each class, %", results, labels),
        *(_confusion(f"{name} at {size}", results[size], labels) for size in sizes[:1] + sizes[1:][-1:]),
    ]


def _networks(results: Results, labels: list[str]) -> list[Section]:
    rows = _spreads(results)
    for row, outcomes in zip(rows, results.values(), strict=True):
        row += [round(max(fit.seconds for fit in outcomes), 2), round(outcomes[0].size_bytes / 1e6, 3)]
    means = {name: _mean(outcomes) for name, outcomes in results.items()}
    best = sorted(means, key=means.__getitem__, reverse=True)[:3]
    caption = "Training is the longest fit with its test, while other fits may share the computer."
    return [
        Table("Networks", ["Model", *SPREAD, "Training s", "Size MB"], rows, caption),
        Chart("Networks", "", "Accuracy %", list(means), {"mean": list(means.values())}, "bars"),
        _by_class("Accuracy of each class, %", results, labels),
        *(_confusion(name, results[name], labels) for name in best),
    ]


def _touches(results: Results, labels: list[str]) -> list[Section]:
    name, fits = next(iter(results.items()))
    most = min(MAX_TOUCHES, *(np.unique(fit.classes, return_counts=True)[1].min() for fit in fits))
    counts = list(range(1, most + 1))
    series = {
        f"{model}, {rule}": [_mean([explored(fit, count, rule) for fit in outcomes]) for count in counts]
        for model, outcomes in results.items()
        for rule in RULES
    }
    rows: list[list[str | int | float]] = [[n, *(line[n - 1] for line in series.values())] for n in counts]
    caption = "Different test samples of one class, drawn at random; no more than the smallest class has."
    title = "Accuracy against the number of touches"
    return [
        Table(f"{title}, %", ["Touches", *series], rows, caption),
        Chart(title, "Touches", "Accuracy %", counts, series),
        *(
            _confusion(
                f"{name}, {rule} of {most} touches", [explored(fit, most, rule) for fit in fits], labels
            )
            for rule in RULES
        ),
    ]


def _mean(outcomes: Sequence[Outcome]) -> float:
    return round(float(np.mean([outcome.percent for outcome in outcomes])), 2)


def _spreads(results: Results) -> list[list[str | int | float]]:
    rows: list[list[str | int | float]] = []
    for name, outcomes in results.items():
        percents = np.array([outcome.percent for outcome in outcomes])
        deviation = percents.std(ddof=1) if len(percents) > 1 else 0.0
        rows.append(
            [name, *np.round([percents.min(), percents.max(), percents.mean(), deviation], 2).tolist()]
        )
    return rows


def _confusion(name: str, outcomes: Sequence[Outcome], labels: list[str]) -> Confusion:
    return confusion(name, labels, [Answers(outcome.classes, outcome.answers, {}) for outcome in outcomes])


def _by_class(title: str, results: Results, labels: list[str]) -> Table:
    """A class that no split could test is left out."""
    counts = np.stack([_confusion(*result, labels).counts for result in results.items()], axis=-1)
    rows: list[list[str | int | float]] = [
        [label, *(100 * counts[at, at] / counts[at].sum(axis=0)).round(2).tolist()]
        for at, label in enumerate(labels)
        if counts[at].any()
    ]
    return Table(title, ["Class", *results], rows)
