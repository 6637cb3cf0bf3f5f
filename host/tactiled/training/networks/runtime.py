"""What training any network shares: the device, the seed and the dealing of samples."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from tactiled.arrays import Ints
from tactiled.training.splits import Split
from tactiled.training.task import Task


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Fixes starting weights and dropout, and leaves the caller's random state as it was."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def validation_split(task: Task, folds: int) -> Split:
    """Holds out one of that many folds; where none can be held out, both sides are every sample."""
    everything = np.arange(len(task))
    return next(iter(task.tuning_folds(folds)), (everything, everything))


def batches(rows: Ints, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Without end. Every batch is full, since batch normalisation fails on a last one of one sample."""
    waiting = rows[:0]
    while True:
        while len(waiting) < size:
            waiting = np.concatenate([waiting, rng.permutation(rows)])
        yield waiting[:size]
        waiting = waiting[size:]
