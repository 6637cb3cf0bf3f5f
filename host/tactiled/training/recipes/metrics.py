"""Linear maps learnt from the labels, after which distance says more about the class."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from tactiled.arrays import Floats, Ints
from tactiled.training.recipes.classifier import squared_distances
from tactiled.training.recipes.least_squares import Kernel, LeastSquares, one_hot

Metric = Callable[[Floats, Ints, int], Floats]

SHRINKAGE = 0.5
GRADIENT_SAMPLES = 300
GRADIENT_CLASSES = 64
PILOT = Kernel(gamma=0.7, rounding=0.002, ridge=0.001)


def whitened(features: Floats, classes: Ints, count: int) -> Floats:
    """Plays down the directions in which samples of one class differ."""
    members = one_hot(classes, count)
    means = members.T @ features / np.maximum(members.sum(axis=0), 1)[:, None]
    residuals = features - means[classes]
    scatter = residuals.T @ residuals
    scatter *= (1 - SHRINKAGE) * len(scatter) / max(scatter.trace(), 1e-12)
    scatter.flat[:: len(scatter) + 1] += SHRINKAGE
    inverse_root, _ = linalg.lapack.strtri(linalg.cholesky(scatter))
    return _normalised(inverse_root, features)


def learned(features: Floats, classes: Ints, count: int) -> Floats:
    """Stretches the directions along which a pilot model's scores change most.

    One step of a recursive feature machine: the average outer product of the pilot's gradients.
    """
    pilot = LeastSquares(features, classes, count, PILOT)
    probes = features[:: -(-len(features) // GRADIENT_SAMPLES)]
    distances = squared_distances(probes, pilot.exemplars)
    pull = PILOT(distances) / np.sqrt(distances + np.float32(PILOT.rounding))
    outer = np.zeros((features.shape[1],) * 2, np.float32)
    for weights in pilot.weights.T[:: -(-count // GRADIENT_CLASSES)]:
        weighted = pull * weights
        gradients = weighted @ pilot.exemplars - weighted.sum(axis=1, keepdims=True) * probes
        outer += gradients.T @ gradients
    strengths, directions = linalg.eigh(outer, driver="evd")
    strengths = np.maximum(strengths, 0) / max(strengths.mean(), 1e-12)
    # No direction vanishes altogether: an untaught object may differ only there.
    return _normalised(directions * (strengths + 0.02) ** 0.75, features)


def _normalised(matrix: Floats, features: Floats) -> Floats:
    """Keeps the mean squared distance at 1. Halves, as the file will hold it."""
    spread = np.sqrt(2 * (features @ matrix).var(axis=0).sum())
    return (matrix / max(spread, 1e-3)).astype(np.float16)
