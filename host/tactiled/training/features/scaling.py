"""Scales fitted on the training data and carried in the model."""

import numpy as np

from tactiled.arrays import Floats
from tactiled.errors import DataError
from tactiled.training.features.view import View, flat, scaled

SCALINGS = ("minmax", "zscore", "none")


def paper_scaling(taught: Floats, name: str) -> View:
    """Min-max (eq. 10) or z-score (eq. 11-13), taxel by taxel. A taxel that never changed counts as 0."""
    if name not in SCALINGS:
        raise DataError(f"no scaling is called {name!r}. Choose from {', '.join(SCALINGS)}.")
    if name == "none":
        return flat
    values = taught.reshape(len(taught), -1)
    span = np.ptp(values, axis=0)
    if name == "minmax":
        origin, spread = values.min(axis=0), span
    else:
        origin, spread = values.mean(axis=0, dtype=np.float64), values.std(axis=0)
    return scaled(flat, origin, np.divide(1, spread, out=np.zeros_like(spread), where=span > 1e-15))


def balance(values: Floats, each: bool) -> tuple[Floats, Floats]:
    """The origin and gain that put two samples a squared distance of 1 apart, on average.

    With `each`, every column counts alike; otherwise they keep their proportions.
    """
    origin, spread = values.mean(axis=0, dtype=np.float64), values.std(axis=0, dtype=np.float64)
    # The floor keeps a column that hardly moved in training from deciding everything later.
    gain = 1 / (spread + 0.05 * spread.mean() + 1e-30) if each else np.ones_like(spread)
    total = np.sqrt(2 * ((spread * gain) ** 2).sum())
    return origin.astype(np.float32), (gain / total if total else 0 * gain).astype(np.float32)
