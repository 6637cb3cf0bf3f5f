"""Views that ignore where an object lies on a pad, and which way it is turned."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tactiled.arrays import Floats
from tactiled.training.features.view import View, contact, shrunk, unit_length
from tactiled.training.graph import Graph

MOST_TAXELS = 4096
#: Widths of the Gaussian filters, in taxels. A pad uses those under a fifth of its length.
BLURS = (0.6, 1.3, 2.8)
MAPS_PER_BLUR = 7
ANGLES = 16
HARMONICS = 4
RANKS = 16


def shape(taught: Floats) -> View:
    """How much of each local structure there is, the spectrum by radius, and the pressure by rank."""

    def view(graph: Graph) -> str:
        pressure, height, width = shrunk(graph, contact(graph, taught), MOST_TAXELS)
        images = unit_length(graph, pressure)
        maps = _structure_maps(graph, images, height, width)
        parts = [graph.op("Sqrt", graph.reduce(kind, maps, 3)) for kind in ("Sum", "L2", "Max")]
        parts += [_spectrum(graph, images, height, width), _by_rank(graph, pressure, height * width)]
        return graph.op("Flatten", graph.op("Concat", *parts, axis=2))

    return view


def texture(taught: Floats) -> View:
    """Which local structures occur in the same places: the cosine between each pair of maps."""

    def view(graph: Graph) -> str:
        pressure, height, width = shrunk(graph, contact(graph, taught), MOST_TAXELS)
        maps = _structure_maps(graph, unit_length(graph, pressure), height, width)
        products = graph.op("MatMul", maps, graph.op("Transpose", maps, perm=[0, 1, 3, 2]))
        count = MAPS_PER_BLUR * len(_blurs(height, width))
        products = graph.op("Reshape", graph.reduce("Sum", products, 1), [-1, count * count])
        first, second = np.triu_indices(count, 1)

        def product(rows: np.ndarray, columns: np.ndarray) -> str:
            return graph.op("Gather", products, rows * count + columns, axis=1)

        lengths = graph.op("Sqrt", graph.op("Mul", product(first, first), product(second, second)))
        return graph.op("Div", product(first, second), graph.op("Add", lengths, 1e-5))

    return view


def gaussian(size: int, blur: float, derivative: int = 0) -> Floats:
    """The matrix that filters a line of taxels, scaled so that wide and narrow filters answer alike."""
    return gaussian_filter1d(np.eye(size), blur, axis=0, order=derivative, mode="constant") * blur**derivative


def _blurs(height: int, width: int) -> list[float]:
    return [blur for blur in BLURS if blur == BLURS[0] or 5 * blur < max(height, width)]


def _structure_maps(graph: Graph, images: str, height: int, width: int) -> str:
    """[N, pads, maps, taxels]: level, slope, both signs of each principal curvature, and their difference."""
    op = graph.op
    blurs = _blurs(height, width)
    orders = [(0, 0), (0, 1), (1, 0), (0, 2), (2, 0), (1, 1)]
    down = np.array([gaussian(height, blur, order) for order, _ in orders for blur in blurs], np.float16)
    across = np.array([gaussian(width, blur, order).T for _, order in orders for blur in blurs], np.float16)
    filtered = op("MatMul", down.reshape(-1, height), images)
    filtered = op("MatMul", op("Reshape", filtered, [0, 0, -1, height, width]), across)
    filtered = op("Reshape", filtered, [0, 0, -1, height * width])
    level, x, y, xx, yy, xy = graph.ops("Split", 6, filtered, axis=2, num_outputs=6)

    def length(a: str, b: str) -> str:
        return op("Sqrt", op("Add", op("Mul", a, a), op("Mul", b, b)))

    mean, spread = op("Add", xx, yy), length(op("Sub", xx, yy), op("Add", xy, xy))
    upper, lower = op("Add", mean, spread), op("Sub", mean, spread)
    maps = [level, length(x, y), spread, upper, op("Neg", upper), lower, op("Neg", lower)]
    return op("Relu", op("Concat", *maps, axis=2))


def _spectrum(graph: Graph, images: str, height: int, width: int) -> str:
    """Fourier power drops the position; the magnitudes of its harmonics around each ring drop the angle."""
    op = graph.op
    rings = min(12, max(2, max(height, width) // 2))
    turns = np.linspace(0, np.pi, ANGLES, endpoint=False)
    radians_per_taxel = np.arange(1, rings + 1)[:, None] * np.pi / rings
    waves = np.stack([radians_per_taxel * np.cos(turns), radians_per_taxel * np.sin(turns)]).reshape(2, -1)
    # The runtime works these megabytes out once, when it loads the model.
    phases = op("MatMul", np.indices((height, width), np.float16).reshape(2, -1).T, waves)
    taxels = op("Reshape", images, [0, 0, -1])

    def power(values: str, angles: str | Floats) -> str:
        real, imaginary = (op("MatMul", values, op(part, angles)) for part in ("Cos", "Sin"))
        return op("Add", op("Mul", real, real), op("Mul", imaginary, imaginary))

    by_ring = op("Reshape", power(taxels, phases), [0, 0, rings, ANGLES])
    harmonics = power(by_ring, turns[:, None] * np.arange(0.0, 2 * HARMONICS, 2))
    return op("Reshape", op("Pow", op("Add", harmonics, 1e-8), 0.125), [0, 0, -1])


def _by_rank(graph: Graph, pressure: str, taxels: int) -> str:
    ranks = np.unique(np.geomspace(1, min(taxels, 512), RANKS).round().astype(int)) - 1
    highest, _ = graph.ops("TopK", 2, graph.op("Reshape", pressure, [0, 0, -1]), [ranks[-1] + 1], axis=2)
    return graph.op("Gather", highest, ranks, axis=2)
