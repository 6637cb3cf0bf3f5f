"""What training any network shares: the device, the seed and the dealing of samples."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from tactiled.arrays import Ints
from tactiled.training.splits import Split
from tactiled.training.task import Task

#: PyTorch draws starting weights and dropout from one generator for all threads.
_generator_lock = threading.Lock()


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def one_thread() -> Iterator[None]:
    """A small network gains little from more, and stalls when they must wait for a busy core."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Fixes starting weights and dropout, and leaves the caller's random state as it was."""
    with _generator_lock, torch.random.fork_rng():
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
