"""Muon (Jordan and others, 2024) for convolutions; PyTorch's own takes only matrices.

Each step is made nearly orthogonal, so that weak directions learn as fast as strong ones.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM = 0.8
#: The authors' polynomial, which drives singular values towards 1.
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
ROUNDS = 3


class Muon:
    """For kernels that a normalisation follows: their length is held fixed, so the rate is an angle."""

    def __init__(self, kernels: Sequence[Tensor]) -> None:
        self._kernels = kernels
        self._velocities = [torch.zeros_like(kernel).flatten(1).contiguous() for kernel in kernels]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for kernel, velocity in zip(self._kernels, self._velocities, strict=True):
            gradient = kernel.grad.flatten(1)
            velocity.mul_(MOMENTUM).add_(gradient)
            change = _orthogonal(gradient.add(velocity, alpha=MOMENTUM))
            kernel.mul_(len(kernel) ** 0.5 / kernel.norm()).sub_(change.reshape(kernel.shape), alpha=rate)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
