"""Views for when position is the signal: fingertips, seats and mats."""

import numpy as np
from scipy.special import ndtri

from tactiled.arrays import Floats
from tactiled.training.features.invariant import gaussian
from tactiled.training.features.view import View, contact, extract, shrunk, unit_length
from tactiled.training.graph import Graph

MOST_TAXELS = 640
KNOTS = 17
#: About how many cells `layout` cuts the sensor into.
CELLS = 72


def _readings(graph: Graph) -> str:
    return graph.op("Flatten", shrunk(graph, "frames", MOST_TAXELS)[0])


def taxels(_taught: Floats) -> View:
    return _readings


def pattern(taught: Floats) -> View:
    """Where the load lies, however large it is."""
    return lambda graph: graph.op(
        "Flatten", unit_length(graph, shrunk(graph, contact(graph, taught), MOST_TAXELS)[0])
    )


def ranks(taught: Floats) -> View:
    """Each taxel bent to a normal distribution, which evens out gains, offsets and non-linear sensors."""
    readings = extract(_readings, taught)
    knots = np.quantile(readings, 0.5 - np.cos(np.linspace(0, np.pi, KNOTS)) / 2, axis=0).astype(np.float32)
    below = np.array([(readings < knot).sum(axis=0) + (readings <= knot).sum(axis=0) for knot in knots])
    rises = np.diff(ndtri((below + 1) / (2 * len(readings) + 2)), axis=0)
    widths = np.diff(knots, axis=0)
    slopes = np.divide(1, widths, out=np.zeros_like(widths), where=widths > 1e-20)

    def view(graph: Graph) -> str:
        past = graph.op("Sub", graph.op("Unsqueeze", _readings(graph), [1]), knots[:-1])
        climbed = graph.op("Clip", graph.op("Mul", past, slopes), 0.0, 1.0)
        return graph.reduce("Sum", graph.op("Mul", climbed, rises), 1)

    return view


def layout(taught: Floats) -> View:
    """The load and the edges in four directions, in overlapping cells that forgive a small shift."""

    def view(graph: Graph) -> str:
        op = graph.op
        pressure, height, width = shrunk(graph, contact(graph, taught), 4096)
        images = op("Unsqueeze", unit_length(graph, pressure), [2])
        x = op("MatMul", op("MatMul", gaussian(height, 0.8), images), gaussian(width, 0.8, 1).T)
        y = op("MatMul", op("MatMul", gaussian(height, 0.8, 1), images), gaussian(width, 0.8).T)
        maps = op("Abs", op("Concat", images, x, y, op("Add", x, y), op("Sub", x, y), axis=2))
        cell = max(2.0, (graph.shape[0] * height * width / CELLS) ** 0.5)
        pooled = op("MatMul", op("MatMul", _cells(height, cell), maps), _cells(width, cell).T)
        return op("Flatten", op("Sqrt", pooled))

    return view


def _cells(size: int, cell: float) -> Floats:
    count = max(1, round(size / cell))
    centres = (np.arange(count) + 0.5) * size / count - 0.5
    return np.exp(-(((np.arange(size) - centres[:, None]) / (0.6 * cell)) ** 2) / 2)
