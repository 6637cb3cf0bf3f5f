"""Turns a classifier's scores into probabilities that mean what they say."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from tactiled.arrays import Floats, Ints

#: The share of held-out taught samples that count as known. The aim is 90% of new ones, with a margin.
ACCEPTED = 0.93


def fit_sharpness(scores: Floats, classes: Ints) -> tuple[float, float]:
    """The factor on held-out scores [N, K] that makes their softmax fit best, and the log loss there.

    As in Platt's method, the targets allow for one unseen error, so that a few samples without a
    mistake do not yield certainty.
    """
    spread = float(scores.std()) if len(scores) else 0.0
    if spread < 1e-9:
        return 1.0, float(np.log(scores.shape[1]))
    doubt = 1 / (len(scores) + 2)
    rows = np.arange(len(scores))

    def loss(log_factor: float) -> float:
        logs = log_softmax(scores * np.float32(np.exp(log_factor) / spread), axis=1)
        return -float((1 - doubt) * logs[rows, classes].mean() + doubt * logs.mean())

    best = minimize_scalar(loss, bounds=(-4, 5), method="bounded", options={"xatol": 0.02})
    return float(np.exp(best.x) / spread), float(best.fun)


def least_familiar(held_out: Floats, accepted: float = ACCEPTED) -> float:
    """The threshold on a measure of familiarity that a new taught sample passes with that chance."""
    return float(np.quantile(held_out, 1 - accepted, method="weibull"))
