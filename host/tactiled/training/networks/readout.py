"""The end of every network: from features to calibrated probabilities and familiarity."""

from dataclasses import dataclass, replace

import numpy as np
import onnx
from scipy.special import softmax

from tactiled.arrays import Floats, Ints
from tactiled.training.calibration import fit_sharpness, least_familiar
from tactiled.training.graph import Graph

TINY = 1e-12


@dataclass(frozen=True)
class Readout:
    """A frame is familiar when its features point nearly the way that some class's do on average."""

    weights: Floats  #: [features, K]
    bias: Floats
    origin: Floats
    directions: Floats  #: [features, K], of unit length
    sharpness: float = 1.0
    least_cosine: float = 0.0

    @classmethod
    def of(cls, weights: Floats, bias: Floats, features: Floats, classes: Ints) -> "Readout":
        origin = features.mean(axis=0)
        unit = _unit(features - origin)
        means = np.stack([unit[classes == index].mean(axis=0) for index in range(len(bias))])
        return cls(weights, bias, origin, _unit(means).T)

    def scores(self, features: Floats) -> Floats:
        return features @ self.weights + self.bias

    def cosine(self, features: Floats) -> Floats:
        return (_unit(features - self.origin) @ self.directions).max(axis=1)

    def loss(self, features: Floats, classes: Ints) -> float:
        """The log loss of held-out samples, once calibrated."""
        return fit_sharpness(self.scores(features), classes)[1]

    def calibrated(self, scores: Floats, cosines: Floats, classes: Ints) -> "Readout":
        """By what this network, or an earlier state of it, gave for held-out samples."""
        sharpness = fit_sharpness(scores, classes)[0]
        return replace(self, sharpness=sharpness, least_cosine=least_familiar(cosines))

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        probabilities = softmax(self.scores(features) * self.sharpness, axis=1)
        return probabilities, self.cosine(features) - self.least_cosine

    def finish(self, graph: Graph, features: str) -> onnx.ModelProto:
        scores = graph.op("Gemm", features, self.weights * self.sharpness, self.bias * self.sharpness)
        centred = graph.op("Sub", features, self.origin)
        nearest = graph.op("ReduceMax", graph.op("MatMul", centred, self.directions), [1], keepdims=0)
        length = graph.op("Add", graph.op("ReduceL2", centred, [1], keepdims=0), TINY)
        return graph.model(
            probabilities=(graph.op("Softmax", scores, axis=1), [len(self.bias)]),
            familiarity=(graph.op("Sub", graph.op("Div", nearest, length), self.least_cosine), []),
        )


def _unit(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + TINY)
