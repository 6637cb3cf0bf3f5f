"""How the compact network looks at a frame, and how a frame is varied in training.

Which changes leave a label alone depends on the sensor and the job, so there are several views and
validation chooses. A frame is interpolated once, in training as in use: varying it by a second
interpolation would teach the network on blurrier images than it is later shown.
"""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tactiled.arrays import Floats
from tactiled.training.graph import Graph
from tactiled.training.networks.enhance import Enhancement, bicubic, levels

PIXELS = 1260  # in the network's image, whatever the sensor's size
#: The share of the pad that an aligned image spans. The load is in its middle, so the rim is mostly empty.
COVERAGE = 0.9
# The most that training varies a frame. Factors are natural logarithms.
GAIN = 0.2
TILT = 0.15
UNEVENNESS = 0.15  # between taxels
CROP = 0.18  # of each side, as where an object hangs over the edge
TURN_RAD = 0.2
WARP = 0.05  # of a view in place; an aligned object keeps its size, which is a clue
SHIFT = 0.03  # of the pad's size


class View(ABC):
    name: str
    enhancement: Enhancement
    size: tuple[int, int]
    #: Whether the answer must not depend on where a feature is in the image.
    pooled = False
    #: Images a frame, whose features are averaged.
    looks = 1
    taxel_aspect = 1.0

    @abstractmethod
    def plain(self, levelled: Tensor) -> Tensor:
        """[N, pads, H, W] to [N * looks, pads, height, width]."""

    @abstractmethod
    def varied(self, levelled: Tensor, rng: torch.Generator) -> Tensor:
        """One random look at each frame."""

    @abstractmethod
    def graph(self, graph: Graph, levelled: str) -> str:
        """The same as `plain`."""

    def _resized(self, levelled: Tensor) -> Tensor:
        rows, columns = (levelled.new_tensor(m) for m in (self.enhancement.rows, self.enhancement.columns))
        return rows @ (levelled @ columns)


class Aligned(View):
    """For an object that may lie anywhere: centred on the load, with its long axis level."""

    pooled = True

    def __init__(self, frames: Floats, mirrored: bool, taxel_aspect: float = 1.0) -> None:
        """`taxel_aspect` is a taxel's width over its height. Lengths here are in taxel heights."""
        self.name = "aligned" if mirrored else "aligned, never mirrored"
        self.taxel_aspect = taxel_aspect
        rows, columns = frames.shape[2:]
        across = columns * taxel_aspect
        short, long = sorted((rows, across))
        aspect = np.clip(long / short, 1.25, 1.6)
        self.size = height, width = tuple(4 * round((PIXELS * a) ** 0.5 / 4) for a in (1 / aspect, aspect))
        pitch = COVERAGE * max(short / height, long / (1.15 * width))
        # Enhanced past the image's own pitch, so that sampling it linearly adds little blur.
        fine = bicubic(rows, round(1.5 * rows / pitch)), bicubic(columns, round(1.5 * across / pitch)).T
        self.enhancement = Enhancement(*levels(frames), *fine)
        self._to_grid = np.array([2 / across, 2 / rows], np.float32)
        x, y = (_centred_grid(rows, columns) * [taxel_aspect, 1]).T
        self._powers = np.stack([x, y, x * x, y * y, x * y], axis=1)
        # The axis has no direction, so both ends are tried.
        flips = [(1, 1), (-1, -1), (1, -1), (-1, 1)][: 4 if mirrored else 2]
        self._points = np.stack([_centred_grid(height, width) * pitch * f for f in flips]).astype(np.float32)
        self.looks = len(flips)

    def plain(self, levelled: Tensor) -> Tensor:
        points = levelled.new_tensor(self._points).reshape(1, -1, 2)
        return self._sample(levelled, points, *self._pose(levelled))

    def varied(self, levelled: Tensor, rng: torch.Generator) -> Tensor:
        count = len(levelled)
        levelled = _cropped(_pressed_otherwise(levelled, rng), rng)
        centre, angle = self._pose(levelled)
        centre = centre + _spread(rng, count, 2) * 2 * SHIFT / levelled.new_tensor(self._to_grid)
        looks = torch.randint(self.looks, (count,), generator=rng, device=rng.device)
        points = levelled.new_tensor(self._points)[looks]
        return self._sample(levelled, points, centre, angle + _spread(rng, count) * TURN_RAD)

    def _pose(self, levelled: Tensor) -> tuple[Tensor, Tensor]:
        load = levelled.flatten(1) + 1e-6
        x, y, xx, yy, xy = (load @ levelled.new_tensor(self._powers) / load.sum(1, keepdim=True)).T
        # The slight favour to x keeps rounding from choosing the axis of a round contact.
        angle = torch.atan2(2 * (xy - x * y), 1.01 * (xx - x * x) - (yy - y * y) + 0.01) / 2
        return torch.stack([x, y], 1), angle

    def _sample(self, levelled: Tensor, points: Tensor, centre: Tensor, angle: Tensor) -> Tensor:
        turn = torch.stack([angle.cos(), angle.sin(), -angle.sin(), angle.cos()], 1).reshape(-1, 2, 2)
        grid = (points @ turn + centre[:, None]) * levelled.new_tensor(self._to_grid)
        images = functional.grid_sample(self._resized(levelled), grid[:, None], align_corners=False)
        return images.reshape(-1, 1, *self.size)

    def graph(self, graph: Graph, levelled: str) -> str:
        op = graph.op
        load = op("Add", op("Flatten", levelled), 1e-6)
        moments = op("Div", op("MatMul", load, self._powers), op("ReduceSum", load, [1]))
        centre, squares = graph.ops("Split", 2, moments, [2, 3], axis=1)
        products = op("Mul", op("Gather", centre, [0, 1, 0], axis=1), op("Gather", centre, [0, 1, 1], axis=1))
        sides = op("Gemm", op("Sub", squares, products), np.array([[0, 1.01], [0, -1], [2, 0]]), [0, 0.01])
        rise, run = graph.ops("Split", 2, sides, [1, 1], axis=1)
        # ONNX has no atan2. This differs from it by a whole turn at most, and so swaps looks.
        backward = op("Less", run, 0.0)
        slope = op("Div", rise, op("Add", run, op("Where", backward, -1e-20, 1e-20)))
        angle = op("Mul", op("Add", op("Atan", slope), op("Where", backward, np.pi, 0.0)), 0.5)
        turn = op("Cos", op("Add", angle, np.array([0, -1, 1, 0]) * np.pi / 2))
        turn = op("Mul", op("Reshape", turn, [-1, 2, 2]), self._to_grid)
        offset = op("Reshape", op("Mul", centre, self._to_grid), [-1, 1, 2])
        points = np.pad(self._points.reshape(-1, 2), ((0, 0), (0, 1)), constant_values=1)
        grid = op("MatMul", points, op("Concat", turn, offset, axis=1))
        images = op("GridSample", self.enhancement.resize_graph(graph, levelled), op("Unsqueeze", grid, [1]))
        return op("Reshape", images, [-1, 1, *self.size])


class InPlace(View):
    """For fingertips and mats, where position is the signal. `shifted` is for taxels that form a surface."""

    def __init__(self, frames: Floats, shifted: bool) -> None:
        self.name = "in place" if shifted else "taxel by taxel"
        self._shifted = shifted
        rows, columns = frames.shape[2:]
        zoom = min(2.0, (PIXELS / (rows * columns)) ** 0.5)
        self.size = max(2, round(rows * zoom)), max(2, round(columns * zoom))
        floor, span = levels(frames)
        if not shifted:
            floor, top = np.quantile(frames, [0.01, 0.99], axis=0)
            span = top - floor + 0.1 * ((top - floor).max() or span)
        resize = bicubic(rows, self.size[0]), bicubic(columns, self.size[1]).T
        self.enhancement = Enhancement(floor, span, *resize)

    def plain(self, levelled: Tensor) -> Tensor:
        return self._resized(levelled)

    def varied(self, levelled: Tensor, rng: torch.Generator) -> Tensor:
        if not self._shifted:
            return self._resized(_uneven(levelled, rng))
        images = self._resized(_pressed_otherwise(levelled, rng)).flatten(0, 1)[:, None]
        count = len(images)
        shift = [max(2 * SHIFT, 1 / side) for side in levelled.shape[:1:-1]]  # at least half a taxel
        most = levelled.new_tensor([[WARP, WARP, shift[0]], [WARP, WARP, shift[1]]])
        moves = torch.eye(2, 3, device=rng.device) + _spread(rng, count, 2, 3) * most
        grid = functional.affine_grid(moves, images.shape, align_corners=False)
        images = functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
        return images.reshape(*levelled.shape[:2], *self.size)

    def graph(self, graph: Graph, levelled: str) -> str:
        return self.enhancement.resize_graph(graph, levelled)


def _centred_grid(rows: int, columns: int) -> Floats:
    """x and y of each cell, row by row, from the middle."""
    y, x = np.indices((rows, columns), np.float32).reshape(2, -1)
    return np.stack([x - (columns - 1) / 2, y - (rows - 1) / 2], axis=1)


def _spread(rng: torch.Generator, *shape: int) -> Tensor:
    return torch.rand(shape, generator=rng, device=rng.device) * 2 - 1


def _uneven(levelled: Tensor, rng: torch.Generator) -> Tensor:
    return levelled * (_spread(rng, *levelled.shape) * UNEVENNESS).exp()


def _pressed_otherwise(levelled: Tensor, rng: torch.Generator) -> Tensor:
    """Harder or softer, and leaning to a side."""
    count, pads, rows, columns = levelled.shape
    corners = _spread(rng, count, 1, 1, 1) * GAIN + _spread(rng, count, pads, 2, 2) * TILT
    return _uneven(levelled, rng) * functional.interpolate(corners.exp(), (rows, columns), mode="bilinear")


def _cropped(levelled: Tensor, rng: torch.Generator) -> Tensor:
    for axis in (2, 3):
        side = levelled.shape[axis]
        places = (torch.arange(side, device=rng.device) + 0.5) / side
        start, end = _spread(rng, 2, len(levelled), 1, 1) * CROP
        levelled = levelled * ((places > start) & (places < 1 - end)).unsqueeze(5 - axis)
    return levelled
