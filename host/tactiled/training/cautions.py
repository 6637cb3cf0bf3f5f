"""Reasons to doubt a score, said beside it."""

from collections.abc import Iterator

import numpy as np
from scipy.special import bdtrc

from tactiled.arrays import Floats
from tactiled.data.dataset import Dataset
from tactiled.training import splits
from tactiled.training.task import Task, name_some

#: The resting frames are reported when chance would do as well less often than this.
SIGNIFICANCE = 0.001
MOST_RESTS_TESTED = 200


def cautions(samples: Dataset, task: Task) -> Iterator[str]:
    labels = np.array(task.labels)
    unscored = np.unique(task.classes[splits.in_one_group(task.classes, task.groups)])
    if len(unscored):
        yield (
            f"No score for {name_some(labels[unscored])}: the samples of each lie in one group, or are "
            "copies of one frame. Record them again, or pass --group-from none if they are independent."
        )
    if samples.groups is not None and samples.touches is not None:
        once = np.unique(task.classes[splits.in_one_group(task.classes, splits.numbered(samples.groups))])
        if len(once):
            yield (
                f"Only one recording of {name_some(labels[once])}, so touches were held out, not recordings. "
                "Another day may score lower: record again later to find out."
            )
    if samples.rest is not None and (leak := _accuracy_at_rest(samples.rest, task)):
        yield (
            f"The resting frames alone predict the class ({leak[0]:.0%} right; chance is {leak[1]:.0%}), so "
            "the score may reflect drift, not the objects. Record the objects in turns, in several sittings."
        )


def _accuracy_at_rest(rest: Floats, task: Task) -> tuple[float, float] | None:
    """The accuracy and that of chance, where the first is clearly higher.

    Drift makes neighbours in time look alike, which is what a nearest neighbour finds.
    """
    # Here, because it takes a second to load and most data has no resting frames.
    from sklearn.neighbors import KNeighborsClassifier

    flat = np.nan_to_num(rest.reshape(len(rest), -1))
    right = tested = 0
    for train, test in task.folds(5):
        test = test[:: -(-len(test) // MOST_RESTS_TESTED)]
        nearest = KNeighborsClassifier(1, algorithm="brute").fit(flat[train], task.classes[train])
        right += int((nearest.predict(flat[test]) == task.classes[test]).sum())
        tested += len(test)
    chance = np.bincount(task.classes).max() / len(task)
    return (right / tested, chance) if tested and bdtrc(right - 1, tested, chance) < SIGNIFICANCE else None
