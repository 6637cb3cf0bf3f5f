"""Transfer learning, by the palm paper's tables 4 and 5."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import ceil, inf
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import update_bn

from tactiled.arrays import Floats, Ints
from tactiled.errors import ModelError
from tactiled.training.assembly import Assembly
from tactiled.training.networks.backbones import find_weights, pretrained
from tactiled.training.networks.catalog import NETWORKS
from tactiled.training.networks.extractor import Extractor
from tactiled.training.networks.frozen import FeatureStore, fit_readout
from tactiled.training.networks.options import read_options
from tactiled.training.networks.pictures import Pictures
from tactiled.training.networks.readout import Readout
from tactiled.training.networks.runtime import batches, best_device, seeded, validation_split
from tactiled.training.task import Task, part_of

EPOCHS = 30
BATCH = 16
MOMENTUM = 0.9
DROP_FACTOR = 0.1
DROP_EPOCHS = 8
#: The paper does not say. This is the default of MATLAB, which it used.
WEIGHT_DECAY = 1e-4

_store = FeatureStore()


@dataclass(frozen=True)
class FittedTransfer:
    extractor: Extractor
    features: Callable[[Floats], Floats]
    readout: Readout
    shape: tuple[int, ...]
    details: dict[str, Any]

    def predict(self, frames: Floats) -> tuple[Floats, Floats]:
        return self.readout.predict(self.features(frames))

    def graph(self) -> onnx.ModelProto:
        graph = Assembly(self.shape)
        return self.readout.finish(graph, self.extractor.graph(graph))


def learning_rate(initial: float, epoch: int) -> float:
    return initial * DROP_FACTOR ** (epoch // DROP_EPOCHS)


def fit_transfer(name: str, task: Task) -> FittedTransfer:
    network, options = NETWORKS[name], read_options(task.options)
    weights = find_weights(name, options.weights)
    resolution = options.resolution or (network.native_px, network.native_px)
    pictures = Pictures.of(task.frames, network, resolution)
    from_user = options.weights in (weights, weights.parent)
    details: dict[str, Any] = {
        "resolution": list(resolution),
        "weights": weights.name if from_user else f"timm/{network.builder}",
        "frozen": options.frozen,
    }

    def fresh() -> Extractor:
        backbone = pretrained(name, weights)
        return Extractor(pictures, backbone.to(best_device(), memory_format=torch.channels_last))

    if options.frozen:
        extractor, scale = fresh(), (float(pictures.enhancement.floor), float(pictures.enhancement.span))
        identity = (name, weights, weights.stat().st_mtime_ns, resolution, scale, task.frames.shape[1:])
        features = partial(_store.features, extractor, identity)
        readout = fit_readout(features(task.frames, task.progress), task)
        return FittedTransfer(extractor, features, readout, task.frames.shape[1:], details)
    rates, epochs = options.learning_rates or (network.learning_rate,), options.epochs or EPOCHS
    best = _best_rate(fresh, task, rates, epochs)
    return replace(best, details=details | {"epochs": epochs} | best.details)


def _best_rate(
    fresh: Callable[[], Extractor], task: Task, rates: Sequence[float], epochs: int
) -> FittedTransfer:
    """Fine-tunes at each rate. Held-out samples choose one, by accuracy and then loss, and calibrate it."""
    train, held = validation_split(task, 5 if len(rates) > 1 else 10)
    truth = task.classes[held]
    best, best_marks = None, (-inf, -inf)
    accuracies: dict[str, float] = {}
    for index, rate in enumerate(rates):
        progress = part_of(task.progress, index / len(rates), (index + 1) / len(rates), f"rate {rate:g}, ")
        extractor = fresh()
        with seeded(task.seed):
            readout = _fine_tune(extractor, replace(task, progress=progress), train, rate, epochs)
        if readout is None or not np.isfinite(features := extractor.features(task.frames[held])).all():
            continue
        scores = readout.scores(features)
        accuracies[f"{rate:g}"] = accuracy = float((scores.argmax(axis=1) == truth).mean())
        if (marks := (accuracy, -readout.loss(features, truth))) > best_marks:
            readout = readout.calibrated(scores, readout.cosine(features), truth)
            details = {"learning_rate": rate, "validation_accuracy": accuracies}
            best = FittedTransfer(extractor, extractor.features, readout, task.frames.shape[1:], details)
            best_marks = marks
    if best is None:
        raise ModelError("the network diverged in training. Pass a lower --learning-rate, or `search`.")
    return best


def _fine_tune(extractor: Extractor, task: Task, rows: Ints, rate: float, epochs: int) -> Readout | None:
    """Trains the extractor in place. None if it diverges."""
    device = best_device()
    head = nn.Linear(extractor.features(task.frames[:1]).shape[1], len(task.labels), device=device)
    parameters = [*extractor.backbone.train().parameters(), *head.parameters()]
    optimiser = torch.optim.SGD(parameters, rate, MOMENTUM, weight_decay=WEIGHT_DECAY, fused=True)
    steps = ceil(len(rows) / BATCH)
    dealt = batches(rows, BATCH, np.random.default_rng(task.seed))
    for step, batch in enumerate(islice(dealt, epochs * steps)):
        task.progress(f"epoch {step // steps + 1} of {epochs}", step / (epochs * steps))
        optimiser.param_groups[0]["lr"] = learning_rate(rate, step // steps)
        classes = torch.as_tensor(task.classes[batch], device=device)
        loss = functional.cross_entropy(head(extractor(task.frames[batch])), classes)
        if not loss.isfinite():
            return None
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    # As in MATLAB, the normalisations are measured afresh: after few steps their running means lag.
    update_bn((extractor.images(task.frames[batch]) for batch in islice(dealt, steps)), extractor.backbone)
    weights, bias = (part.detach().cpu().numpy() for part in head.parameters())
    features = extractor.features(task.frames[rows])
    return Readout.of(weights.T, bias, features, task.classes[rows]) if np.isfinite(features).all() else None
