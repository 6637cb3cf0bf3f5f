"""From frames to images: a fixed scale, then bicubic enhancement (equations 11-15 of the palm paper).

The interpolation is separable, so it is two constant matrices. They give the same result in NumPy,
PyTorch and ONNX, whose own resizing differs in `a` and at the edges.
"""

from dataclasses import dataclass

import numpy as np

from tactiled.arrays import Floats
from tactiled.training.graph import Graph

#: The paper gives no value. This is Keys's, the only one that reproduces a quadratic.
A = -0.5
#: Where values beyond anything taught are cut off, as a multiple of the taught range.
CEILING = 4.0


def kernel(distance: Floats) -> Floats:
    x = np.abs(distance)
    near, far = (A + 2) * x**3 - (A + 3) * x**2 + 1, A * (x**3 - 5 * x**2 + 8 * x - 4)
    return np.where(x <= 1, near, np.where(x < 2, far, 0))


def bicubic(taxels: int, pixels: int) -> Floats:
    """[pixels, taxels] along one axis. Edge taxels repeat; a reduction widens the kernel, so none is lost."""
    stretch = max(1.0, taxels / pixels)
    margin = int(2 * stretch) + 1
    sources = np.arange(-margin, taxels + margin)
    centres = (np.arange(pixels) + 0.5) * taxels / pixels - 0.5
    weights = kernel((centres[:, None] - sources) / stretch) @ np.eye(taxels)[sources.clip(0, taxels - 1)]
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@dataclass(frozen=True)
class Enhancement:
    """One scale for all frames, so that force stays a clue: `floor` becomes 0 and `floor + span` 1."""

    floor: Floats  #: this and `span` broadcast over [pads, H, W]
    span: Floats
    rows: Floats  #: [height, H]
    columns: Floats  #: [W, width]

    def level(self, frames: Floats) -> Floats:
        return ((frames - self.floor) / self.span).clip(0, CEILING).astype(np.float32)

    def level_graph(self, graph: Graph, frames: str) -> str:
        return graph.op("Clip", graph.op("Div", graph.op("Sub", frames, self.floor), self.span), 0.0, CEILING)

    def resize(self, levelled: Floats) -> Floats:
        return self.rows @ levelled @ self.columns

    def resize_graph(self, graph: Graph, levelled: str) -> str:
        return graph.op("MatMul", self.rows, graph.op("MatMul", levelled, self.columns))


def levels(frames: Floats) -> tuple[Floats, Floats]:
    """A floor and a span for the whole sensor, which a few spikes do not move."""
    floor = np.quantile(frames, 0.01)
    heights = frames.max(axis=(1, 2, 3)) - floor
    return np.array(floor), np.array(np.quantile(heights, 0.95) or np.ptp(frames) or 1.0)
