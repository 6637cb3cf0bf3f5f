"""Which views are worth a trial on this data."""

import numpy as np
import torch
from torch.nn import functional

from tactiled.training.networks.views import Aligned, InPlace, View
from tactiled.training.task import Task

#: A pad with a shorter side than this shows too little of an object for it to be turned.
LEAST_SIDE = 8
ASPECTS = (4 / 3) ** np.arange(-3, 4)
ASPECT_SAMPLES = 350
#: Taxels count as square unless another aspect brings each class this much closer, as a logarithm.
CLOSER_BY = 0.02


def candidates(task: Task) -> list[View]:
    """Those that assume most come first."""
    frames = task.frames
    if frames.shape[1] > 1 or min(frames.shape[2:]) < LEAST_SIDE:
        return [InPlace(frames, shifted=True), InPlace(frames, shifted=False)]
    aspect = taxel_aspect(task.at_most(ASPECT_SAMPLES, per_class=2))
    return [Aligned(frames, True, aspect), Aligned(frames, False, aspect), InPlace(frames, shifted=True)]


def taxel_aspect(task: Task) -> float:
    """A taxel's width over its height: with the right one, an object looks alike however it is turned."""
    same = torch.as_tensor(task.classes[:, None] == task.classes)
    spreads = []
    for aspect in ASPECTS:
        view = Aligned(task.frames, True, float(aspect))
        images = view.plain(torch.as_tensor(view.enhancement.level(task.frames)))
        looks = functional.avg_pool2d(images.relu().sqrt(), 2).reshape(len(task), view.looks, -1)
        distances = torch.cdist(looks[:, 0], looks.transpose(0, 1)).amin(0).fill_diagonal_(np.inf) + 1e-3
        ratios = distances.where(same, np.inf).amin(1) / distances.where(~same, np.inf).amin(1)
        spreads.append(float(ratios.clamp(1e-3, 1e3).log().mean()) - CLOSER_BY * (aspect == 1))
    return float(ASPECTS[np.argmin(spreads)])
