"""Labelled samples, checked and numbered: what every recipe learns from."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tactiled.arrays import Floats, Ints
from tactiled.data.dataset import Dataset
from tactiled.errors import DataError
from tactiled.training import splits
from tactiled.training.splits import Split

#: Called with what is under way and the share of the whole job that is done, 0 to 1.
Progress = Callable[[str, float], None]

MIN_PER_CLASS = 2
MAX_CLASSES = 1000
#: Squares of larger values, summed over a frame, overflow float32.
MAX_VALUE = 1e15


def quiet(_step: str, _done: float) -> None:
    pass


def part_of(progress: Progress, start: float, end: float, prefix: str = "") -> Progress:
    """Reports a smaller job as the stretch from `start` to `end` of a larger one."""
    return lambda step, done: progress(prefix + step, start + done * (end - start))


@dataclass(frozen=True)
class Task:
    frames: Floats  #: float32 [N, pads, H, W]
    classes: Ints  #: indices into `labels`; every label occurs
    labels: tuple[str, ...]
    #: Samples that share a number are held out together.
    groups: Ints
    #: Identical frames share a number.
    copies: Ints
    #: What the groups stand for: "samples", "touches" or "groups".
    held_out: str = "samples"
    seed: int = 0
    #: Settings that only some recipes have; each recipe names its own.
    options: Mapping[str, Any] = field(default_factory=dict)
    progress: Progress = quiet
    #: False where only the labels will be read, so that a recipe may spare itself the calibration.
    calibrate: bool = True

    def __len__(self) -> int:
        return len(self.frames)

    def take(self, rows: Ints) -> "Task":
        """Classes that none of the rows has are dropped, and the rest are numbered afresh."""
        present, classes = np.unique(self.classes[rows], return_inverse=True)
        return replace(
            self,
            frames=self.frames[rows],
            classes=classes,
            labels=tuple(self.labels[index] for index in present),
            groups=self.groups[rows],
            copies=self.copies[rows],
        )

    def at_most(self, count: int, per_class: int = 4) -> "Task":
        """A balanced part, large enough to make a choice on and small enough to try many."""
        count = max(count, per_class * len(self.labels))
        return self if len(self) <= count else self.take(splits.spread_over_classes(self.classes, count))

    def folds(self, count: int) -> list[Split]:
        """For a score that is reported. Empty where nothing can be held out."""
        return self._without_copies(splits.k_fold(self.classes, self.groups, count, self.seed))

    def shuffled(self, test_share: float, repeats: int) -> list[Split]:
        """For a score that is reported. Empty where nothing can be held out."""
        return self._without_copies(
            splits.shuffled(self.classes, self.groups, test_share, repeats, self.seed)
        )

    def tuning_folds(self, count: int = 5) -> list[Split]:
        """For a recipe's own choices, which every class must inform.

        A class that has one group is cut into runs of consecutive samples, since neighbours look alike.
        """
        runs = splits.turns(self.classes) * count // np.bincount(self.classes)[self.classes]
        lone = splits.in_one_group(self.classes, self.groups)
        groups = np.where(lone, self.groups.max() + 1 + self.classes * count + runs, self.groups)
        everything = np.arange(len(self))
        # With one sample a class nothing is left to hold out, and any choice is as good as another.
        return splits.k_fold(self.classes, groups, count, self.seed + 1) or [(everything, everything)]

    def _without_copies(self, candidates: Iterable[Split]) -> list[Split]:
        """Copies across groups cannot be kept on one side, so they leave the training side."""
        kept = [(train[~np.isin(self.copies[train], self.copies[test])], test) for train, test in candidates]
        return [(train, test) for train, test in kept if len(test) and len(set(self.classes[train])) > 1]


def make_task(
    samples: Dataset,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Task:
    """`samples` holds one frame a touch."""
    if not 0 <= seed < 2**31:
        raise DataError(f"the seed is {seed}. Give a whole number from 0 to {2**31 - 1}.")
    labels, classes = _checked_classes(samples)
    frames = np.ascontiguousarray(samples.frames, np.float32)
    _check_values(frames)
    copies = splits.copy_numbers(frames)
    groups, held_out = copies, "samples" if samples.touches is None else "touches"
    if samples.groups is not None:
        stated = splits.numbered(samples.groups)
        # A class that was taught in one recording can still be scored by its touches.
        by_touch = splits.in_one_group(classes, stated) & (samples.touches is not None)
        groups = np.where(by_touch, stated.max() + 1 + copies, stated)
        held_out = held_out if by_touch.all() else "groups"
    return Task(frames, classes, labels, groups, copies, held_out, seed, options or {}, progress or quiet)


def name_some(names: Iterable[str], most: int = 5) -> str:
    names = [repr(str(name)) for name in names]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _checked_classes(samples: Dataset) -> tuple[tuple[str, ...], Ints]:
    if not len(samples):
        raise DataError("the data holds no samples. Record some with `tactile record --label NAME`.")
    if samples.labels is None:
        raise DataError("the data has no labels. Name their source with --label-from.")
    labels, classes, counts = np.unique(samples.labels.astype(str), return_inverse=True, return_counts=True)
    if len(labels) == 1:
        raise DataError(f"every sample is labelled {name_some(labels)}. Teach at least two classes.")
    if len(labels) > MAX_CLASSES:
        raise DataError(
            f"the data has {len(labels)} different labels, and the limit is {MAX_CLASSES}. "
            "Check that the labels name objects, not single samples."
        )
    if (counts < MIN_PER_CLASS).any():
        raise DataError(
            f"too few samples: only one of {name_some(labels[counts < MIN_PER_CLASS])}. "
            f"Each class needs at least {MIN_PER_CLASS}, and ten is a good start."
        )
    return tuple(labels.tolist()), classes


def _check_values(frames: Floats) -> None:
    lowest, highest = frames.min(axis=(1, 2, 3)), frames.max(axis=(1, 2, 3))
    bad = np.flatnonzero(~((lowest > -MAX_VALUE) & (highest < MAX_VALUE)))
    if len(bad):
        raise DataError(
            f"{len(bad)} of the samples hold NaN, infinity or a value past {MAX_VALUE:g}; "
            f"the first is sample {bad[0]}. Remove or fill those values."
        )
    if (frames == frames[0]).all():
        raise DataError("every sample is the same frame. Check the sensor with `tactile watch`.")
