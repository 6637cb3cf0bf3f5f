"""A view is a piece of graph that turns `frames` into one row of numbers each."""

from collections.abc import Callable, Sequence

import numpy as np

from tactiled.arrays import Floats
from tactiled.inference.model import BATCH, open_session
from tactiled.training.graph import Graph

View = Callable[[Graph], str]


def extract(view: View, frames: Floats) -> Floats:
    graph = Graph(frames.shape[1:])
    session = open_session(graph.model(features=(view(graph), [None])).SerializeToString())
    batches = (frames[start : start + BATCH] for start in range(0, len(frames), BATCH))
    return np.concatenate([session.run(None, {"frames": batch})[0] for batch in batches])


def scaled(view: View, origin: Floats, gain: Floats) -> View:
    return lambda graph: graph.op("Mul", graph.op("Sub", view(graph), origin), gain)


def joined(views: Sequence[View]) -> View:
    if len(views) == 1:
        return views[0]
    return lambda graph: graph.op("Concat", *(view(graph) for view in views), axis=1)


def projected(view: View, matrix: Floats) -> View:
    return lambda graph: graph.op("MatMul", view(graph), matrix)


def flat(graph: Graph) -> str:
    return graph.op("Flatten", "frames")


def shrunk(graph: Graph, images: str, most_taxels: int) -> tuple[str, int, int]:
    """Images [N, pads, H, W], averaged in squares until they are within the limit, and their H and W."""
    pads, height, width = graph.shape
    step = 1
    while pads * -(-height // step) * -(-width // step) > max(most_taxels, pads):
        step += 1
    if step > 1:
        square = [min(step, height), min(step, width)]
        images = graph.op("AveragePool", images, kernel_shape=square, strides=square, ceil_mode=1)
    return images, -(-height // step), -(-width // step)


def contact(graph: Graph, taught: Floats) -> str:
    """The square root of the pressure above the background, about 0 to 1.

    The root lets the outline of a contact count as well as its peak.
    """
    some = taught[:: -(-len(taught) // 64)]
    background = max(float(np.quantile(some, 0.1)), 0.0)
    peak = max(float(some.max()) - background, 1e-12)
    above = graph.op("Relu", graph.op("Sub", "frames", background))
    return graph.op("Sqrt", graph.op("Div", above, peak))


def unit_length(graph: Graph, images: str) -> str:
    """Takes out how hard the object was pressed. A blank frame stays blank."""
    return graph.op("Div", images, graph.op("Add", graph.reduce("L2", images, 1, 2, 3, keep=True), 1e-3))
