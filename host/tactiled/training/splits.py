"""Splits that never flatter: groups and touches stay whole, and no test frame has a copy in training."""

import hashlib
from collections.abc import Iterator

import numpy as np

from tactiled.arrays import Bools, Floats, Ints

#: Rows to train on, and rows to test on.
Split = tuple[Ints, Ints]


def numbered(values: np.ndarray) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def copy_numbers(frames: Floats) -> Ints:
    """One number for each set of identical frames."""
    return numbered(np.array([hashlib.sha256(frame.tobytes()).digest() for frame in frames]))


def in_one_group(classes: Ints, groups: Ints) -> Bools:
    """The samples of every class that lies wholly within one group."""
    pairs = np.unique(np.stack([classes, groups]), axis=1)
    return np.bincount(pairs[0])[classes] == 1


def deal(classes: Ints, groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """The fold of each sample: whole groups, largest first, go where their classes are scarcest.

    scikit-learn's StratifiedGroupKFold has the same aim, but takes seconds for 10,000 groups and
    refuses classes that are smaller than the number of folds.
    """
    groups = numbered(groups)
    counts = np.zeros((groups.max() + 1, classes.max() + 1), np.float32)
    np.add.at(counts, (groups, classes), 1)
    sizes = counts.sum(axis=1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    held = np.zeros((folds, counts.shape[1]))
    totals = np.zeros(folds)
    fold_of = np.empty(len(counts), np.intp)
    for group in np.lexsort((rng.random(len(counts)), shares.argmax(axis=1), -sizes)):
        fold = fold_of[group] = np.lexsort((totals, (held @ shares[group]).round(9)))[0]
        held[fold] += shares[group]
        totals[fold] += sizes[group]
    return fold_of[groups]


def k_fold(classes: Ints, groups: Ints, folds: int, seed: int) -> list[Split]:
    """Stratified; fewer folds come back where there are fewer groups.

    A class that lies within one group cannot be both taught and tested, so it is only taught.
    """
    fold_of = deal(classes, groups, folds, np.random.default_rng(seed))
    fold_of[np.isin(groups, groups[in_one_group(classes, groups)])] = -1
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in np.unique(fold_of[fold_of >= 0])
    ]


def shuffled(classes: Ints, groups: Ints, test_share: float, repeats: int, seed: int) -> Iterator[Split]:
    """Stratified random splits that test about `test_share` of each class, as whole groups allow."""
    rng = np.random.default_rng(seed)
    groups = numbered(groups)
    counts = np.zeros((groups.max() + 1, classes.max() + 1), np.int32)
    np.add.at(counts, (groups, classes), 1)
    totals = counts.sum(axis=0)
    for _ in range(repeats):
        tested = np.zeros(len(counts), bool)
        taken = np.zeros_like(totals)
        for group in rng.permutation(len(counts)):
            present = np.flatnonzero(counts[group])
            before, added, total = taken[present], counts[group, present], totals[present]
            nearer = (before + added / 2).sum() <= test_share * total.sum() or not before.any()
            if nearer and (before + added < total).all():
                tested[group] = True
                taken += counts[group]
        yield np.flatnonzero(~tested[groups]), np.flatnonzero(tested[groups])


def turns(classes: Ints) -> Ints:
    """For each sample, how many of its class come before it."""
    order = np.argsort(classes, kind="stable")
    before = np.empty_like(order)
    before[order] = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    return before


def spread_over_classes(classes: Ints, most: int) -> Ints:
    """Up to `most` rows, in order, drawn as evenly from the classes as their sizes allow."""
    order = np.random.default_rng(0).permutation(len(classes))
    return np.sort(order[np.argsort(turns(classes[order]), kind="stable")[:most]])
