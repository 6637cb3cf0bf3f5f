"""Frames as the colour images that a pretrained network expects."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tactiled.arrays import Floats
from tactiled.training.graph import Graph
from tactiled.training.networks.catalog import Network
from tactiled.training.networks.enhance import Enhancement, bicubic, levels

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class Pictures:
    """Several pads are tiled into one image. Each is enhanced alone, so none bleeds into the next."""

    enhancement: Enhancement
    tiles: tuple[int, int]
    gain: Floats  #: this and `offset` are [3, 1, 1]
    offset: Floats

    @classmethod
    def of(cls, frames: Floats, network: Network, resolution: tuple[int, int]) -> "Pictures":
        pads, rows, columns = frames.shape[1:]
        across = min(pads, math.ceil(math.sqrt(pads * rows / columns)))
        tiles = math.ceil(pads / across), across
        down, along = (
            _enlargement(side, count, pixels, network.least_px)
            for side, count, pixels in zip((rows, columns), tiles, resolution, strict=True)
        )
        floor, span = levels(frames)
        # Rounded, so that the splits of one data set agree on the scale and can share frozen features.
        span = 2 ** (np.ceil(2 * np.log2(span)) / 2)
        floor = np.round(floor / span * 16) * span / 16
        colours = ((0.5,) * 3,) * 2 if network.centred else (IMAGENET_MEAN, IMAGENET_DEVIATION)
        mean, deviation = np.array(colours, np.float32)[..., None, None]
        return cls(Enhancement(floor, span, down, along.T), tiles, 1 / deviation, -mean / deviation)

    @property
    def size(self) -> tuple[int, int]:
        return len(self.enhancement.rows), self.enhancement.columns.shape[1]

    def __call__(self, frames: Floats) -> Floats:
        """[N, pads, H, W] to [N, 3, height, width]."""
        count, pads, rows, columns = frames.shape
        down, across = self.tiles
        filled = np.pad(self.enhancement.level(frames), [(0, 0), (0, down * across - pads), (0, 0), (0, 0)])
        tiled = filled.reshape(count, down, across, rows, columns).transpose(0, 1, 3, 2, 4)
        return self.enhancement.resize(tiled.reshape(count, 1, down * rows, -1)) * self.gain + self.offset

    def graph(self, graph: Graph) -> str:
        op = graph.op
        pads, rows, columns = graph.shape
        down, across = self.tiles
        levelled = self.enhancement.level_graph(graph, "frames")
        filled = op("Pad", levelled, [0, 0, 0, 0, 0, down * across - pads, 0, 0])
        tiled = op(
            "Transpose", op("Reshape", filled, [-1, down, across, rows, columns]), perm=[0, 1, 3, 2, 4]
        )
        image = self.enhancement.resize_graph(
            graph, op("Reshape", tiled, [-1, 1, down * rows, across * columns])
        )
        return op("Add", op("Mul", image, self.gain), self.offset)


def _enlargement(taxels: int, tiles: int, pixels: int, least_px: int) -> Floats:
    """Where the network cannot take so few pixels, each is repeated, which adds no detail."""
    edges = np.linspace(0, max(pixels, tiles), tiles + 1).round().astype(int)
    matrix = np.zeros((edges[-1], tiles * taxels), np.float32)
    for tile, (start, end) in enumerate(pairwise(edges)):
        matrix[start:end, tile * taxels : (tile + 1) * taxels] = bicubic(taxels, end - start)
    return matrix.repeat(math.ceil(least_px / len(matrix)), axis=0)
