"""The recipe `cnn`: the compact network, trained from scratch.

A fifth of the samples is held out. A short trial of each view chooses one; that network trains on, is
calibrated on the held-out samples, and then finishes on all of them.
"""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import onnx
import torch
from torch.nn import functional

from tactiled.arrays import Floats, Ints
from tactiled.training.graph import Graph
from tactiled.training.networks.choice import candidates
from tactiled.training.networks.compact import Compact
from tactiled.training.networks.muon import Muon
from tactiled.training.networks.options import read_options
from tactiled.training.networks.readout import Readout
from tactiled.training.networks.runtime import batches, best_device, one_thread, seeded, validation_split
from tactiled.training.task import Progress, Task, part_of

BATCH = 32
EPOCHS = 54
#: Bounds on the default number of steps: a few samples need more passes, and many need fewer.
STEPS = (400, 5000)
#: Shares of the steps: each view's trial, the chosen view's run, and its finish on all samples.
TRIAL, MAIN, FINISH = 0.09, 0.41, 0.5
#: A view that assumes less must cut the held-out loss to this share, and by this much, to be chosen.
BETTER_SHARE, BETTER_BY = 0.65, 0.03
KERNEL_RATE = 0.05
OTHER_RATE = 6e-3
WARM_UP = 0.1
SMOOTHING = 0.25


@dataclass(frozen=True)
class FittedCompact:
    network: Compact
    readout: Readout
    shape: tuple[int, ...]
    details: dict[str, Any]

    def predict(self, frames: Floats) -> tuple[Floats, Floats]:
        return self.readout.predict(self.network.features(frames))

    def graph(self) -> onnx.ModelProto:
        graph = Graph(self.shape)
        return self.readout.finish(graph, self.network.features_graph(graph))


@one_thread()
def fit_compact(task: Task) -> FittedCompact:
    epochs = read_options(task.options).epochs
    steps = epochs * len(task) / BATCH if epochs else np.clip(EPOCHS * len(task) / BATCH, *STEPS)
    train, held = validation_split(task, 5)
    rng = np.random.default_rng(task.seed)
    views = candidates(task)
    trial_share = TRIAL / (len(views) * TRIAL + MAIN + FINISH)
    trials_end = len(views) * trial_share
    main_end = trials_end + (1 - trials_end) * MAIN / (MAIN + FINISH)

    trials, losses, best = [], [], 0
    for index, view in enumerate(views):
        with seeded(task.seed):
            trials.append(Compact(view, task.frames.shape[1], len(task.labels)).to(best_device()))
        progress = part_of(task.progress, trial_share * index, trial_share * (index + 1))
        _learn(trials[-1], task, train, steps * TRIAL, rng, progress)
        features = trials[-1].features(task.frames[held])
        losses.append(_readout(trials[-1], task, train).loss(features, task.classes[held]))
        if losses[-1] < min(BETTER_SHARE * losses[best], losses[best] - BETTER_BY):
            best = index
    network = trials[best]

    _learn(network, task, train, steps * MAIN, rng, part_of(task.progress, trials_end, main_end))
    early, features = _readout(network, task, train), network.features(task.frames[held])
    everything = np.arange(len(task))
    _learn(network, task, everything, steps * FINISH, rng, part_of(task.progress, main_end, 1))
    network.settle()
    readout = _readout(network, task, everything)
    readout = readout.calibrated(early.scores(features), early.cosine(features), task.classes[held])
    details = {
        "view": network.view.name,
        "taxel_aspect": round(network.view.taxel_aspect, 2),
        "trial_losses": {view.name: round(loss, 3) for view, loss in zip(views, losses, strict=True)},
        "steps": round(steps),
    }
    return FittedCompact(network, readout, task.frames.shape[1:], details)


def _readout(network: Compact, task: Task, rows: Ints) -> Readout:
    weights, bias = (part.detach().cpu().numpy().copy() for part in network.head.parameters())
    return Readout.of(weights.T, bias, network.features(task.frames[rows]), task.classes[rows])


def _learn(
    network: Compact, task: Task, rows: Ints, steps: float, rng: np.random.Generator, progress: Progress
) -> None:
    """One rise and fall of the learning rate."""
    steps = int(steps) + 1
    device = network.head.weight.device
    variations = torch.Generator(device).manual_seed(int(rng.integers(2**62)))
    muon = Muon([part for part in network.parameters() if part.ndim == 4])
    others = [part for part in network.parameters() if part.ndim < 4]
    adam = torch.optim.AdamW(others, weight_decay=0.05, fused=True)
    network.train()
    for _, normalisation, _ in network.blocks:
        normalisation.momentum = min(1, max(0.1, 4 / steps))  # or its means would lag a very short run
    for step, batch in enumerate(islice(batches(rows, BATCH, rng), steps)):
        progress(f"training, {network.view.name}", step / steps)
        rate = min(1, (step + 1) / (WARM_UP * steps), (1 - step / steps) / (1 - WARM_UP))
        levelled = torch.as_tensor(network.view.enhancement.level(task.frames[batch]), device=device)
        scores = network.head(network(network.view.varied(levelled, variations)))
        classes = torch.as_tensor(task.classes[batch], device=device)
        network.zero_grad()
        functional.cross_entropy(scores, classes, label_smoothing=SMOOTHING).backward()
        adam.param_groups[0]["lr"] = OTHER_RATE * rate
        adam.step()
        muon.step(KERNEL_RATE * rate)
