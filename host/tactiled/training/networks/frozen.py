"""Transfer learning for a laptop: the network stays as it is, and only a last layer is fitted."""

import hashlib
from collections.abc import Hashable

import numpy as np
from sklearn.linear_model import LogisticRegression

from tactiled.arrays import Floats, Ints
from tactiled.training.networks.extractor import Extractor
from tactiled.training.networks.readout import Readout
from tactiled.training.task import Progress, Task, quiet

#: Frames whose features are kept: about 160 MB for the widest network.
REMEMBERED = 10_000


class FeatureStore:
    """Features depend on no label, so the splits of a study compute each frame's only once."""

    def __init__(self) -> None:
        self._stored: tuple[Hashable, dict[bytes, Floats]] = (None, {})

    def features(
        self, extractor: Extractor, identity: Hashable, frames: Floats, progress: Progress = quiet
    ) -> Floats:
        """`identity` stands for all that the extractor depends on. Only the last one's are kept."""
        stored = self._stored
        if stored[0] != identity or len(stored[1]) > REMEMBERED:
            stored = self._stored = (identity, {})
        known = stored[1]
        keys = [hashlib.sha256(frame.tobytes()).digest() for frame in frames]
        if new := [index for index, key in enumerate(keys) if key not in known]:
            known.update(
                zip((keys[at] for at in new), extractor.features(frames[new], progress), strict=True)
            )
        return np.stack([known[key] for key in keys])


def fit_readout(features: Floats, task: Task) -> Readout:
    """Logistic regression, calibrated by cross-validation."""
    everything = np.arange(len(task))
    held_out = []
    for train, test in task.tuning_folds(5) or [(everything, everything)]:
        fold = _regression(features[train], task.classes[train])
        held_out.append((fold.scores(features[test]), fold.cosine(features[test]), task.classes[test]))
    return _regression(features, task.classes).calibrated(*map(np.concatenate, zip(*held_out, strict=True)))


def _regression(features: Floats, classes: Ints) -> Readout:
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    deviation += 0.1 * deviation.mean() or 1.0  # a feature that hardly varies is mostly rounding
    fit = LogisticRegression(max_iter=1000).fit((features - mean) / deviation, classes)
    weights, bias = (fit.coef_ / deviation).T, fit.intercept_ - fit.coef_ @ (mean / deviation)
    if len(bias) == 1:  # two classes share one column
        weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
    return Readout.of(weights, bias, features, classes)
