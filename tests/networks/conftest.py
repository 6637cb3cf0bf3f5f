import numpy as np
import pytest

from tactiled.data.dataset import Dataset
from tactiled.emulator.objects import press


@pytest.fixture(scope="session")
def touches():
    def simulate(names=("coffee_cup", "golf_ball", "pen"), each=12, shape=(1, 16, 16), seed=0):
        rng = np.random.default_rng(seed)
        labels = np.repeat(names, each)
        return Dataset(np.stack([press(label, shape, rng) for label in labels]), labels, units="kPa")

    return simulate


@pytest.fixture(scope="session")
def saved(touches, tmp_path_factory):
    """Twelve touches of each of three objects, as a file."""
    path, data = tmp_path_factory.mktemp("data") / "touches.npz", touches()
    np.savez(path, frames=data.frames, labels=data.labels, units="kPa")
    return path
