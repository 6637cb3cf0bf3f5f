import numpy as np
import pytest

from tactiled.data.dataset import Dataset
from tactiled.emulator import objects


@pytest.fixture(scope="session")
def pressed():
    def simulate(names=("coffee_cup", "golf_ball", "pen"), each=12, shape=(1, 16, 16), seed=0):
        rng = np.random.default_rng(seed)
        labels = np.repeat(names or objects.names(shape), each)
        return Dataset(np.stack([objects.press(name, shape, rng) for name in labels]), labels, units="kPa")

    return simulate


@pytest.fixture(scope="session")
def clouds():
    """Classes that differ by a fixed pattern under Gaussian noise."""

    def simulate(classes=3, each=20, noise=1.0, shape=(1, 2, 3), seed=0):
        centres = np.random.default_rng(classes).normal(10, 1, (classes, *shape))
        frames = np.repeat(centres, each, axis=0)
        frames += np.random.default_rng([seed, 1]).normal(0, noise, frames.shape)
        return Dataset(frames.astype(np.float32), np.repeat([f"c{index}" for index in range(classes)], each))

    return simulate
