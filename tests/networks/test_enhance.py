import math

import numpy as np
import pytest

from tactiled.inference.model import open_session
from tactiled.training.graph import Graph
from tactiled.training.networks.catalog import NETWORKS
from tactiled.training.networks.enhance import Enhancement, bicubic
from tactiled.training.networks.pictures import Pictures


def equation_11(x, a=-0.5):
    if abs(x) <= 1:
        return (a + 2) * abs(x) ** 3 - (a + 3) * abs(x) ** 2 + 1
    return a * abs(x) ** 3 - 5 * a * abs(x) ** 2 + 8 * a * abs(x) - 4 * a if abs(x) < 2 else 0


def equation_15(image, y, x):
    top, left = math.floor(y), math.floor(x)
    mu, nu = y - top, x - left
    down, across = (1 + mu, mu, 1 - mu, 2 - mu), (1 + nu, nu, 1 - nu, 2 - nu)
    padded = np.pad(image, 3, mode="edge")
    return sum(
        equation_11(down[m]) * equation_11(across[n]) * padded[top + m + 2, left + n + 2]
        for m in range(4)
        for n in range(4)
    )


def run(graph, value, frames):
    session = open_session(graph.model(image=(value, [None] * 3)).SerializeToString())
    return session.run(None, {"frames": frames})[0]


@pytest.mark.parametrize(
    ("taxels", "pixels"),
    [((16, 16), (16, 16)), ((16, 16), (512, 512)), ((28, 50), (299, 299)), ((1, 5), (7, 13))],
)
def test_the_graph_computes_the_papers_equations(taxels, pixels):
    rng = np.random.default_rng(0)
    frames = rng.random((1, 1, *taxels), np.float32)
    rows, columns = map(bicubic, taxels, pixels)
    graph = Graph((1, *taxels))
    image = run(graph, Enhancement(0, 1, rows, columns.T).resize_graph(graph, "frames"), frames)[0, 0]
    assert image.shape == pixels
    for place in [(0, 0), np.subtract(pixels, 1), *rng.integers(pixels, size=(100, 2))]:
        y, x = (np.add(place, 0.5) * taxels / pixels) - 0.5
        assert image[tuple(place)] == pytest.approx(equation_15(frames[0, 0], y, x), abs=1e-5)


def test_a_reduction_loses_no_taxel():
    assert bicubic(64, 8).sum(axis=0) == pytest.approx(1 / 8, rel=0.3)


@pytest.mark.parametrize("shape", [(1, 16, 16), (5, 5, 5), (6, 14, 6), (3, 1, 24)])
def test_pictures_are_the_same_in_the_graph(shape):
    frames = np.random.default_rng(0).random((3, *shape), np.float32) * 300
    pictures, graph = Pictures.of(frames, NETWORKS["resnet18"], (40, 56)), Graph(shape)
    assert pictures(frames).shape == (3, 3, 40, 56)
    assert run(graph, pictures.graph(graph), frames) == pytest.approx(pictures(frames), abs=1e-4)


def test_one_pad_does_not_bleed_into_the_next():
    frames = np.zeros((1, 4, 5, 5), np.float32)
    frames[0, 1] = 100
    image = Pictures.of(frames, NETWORKS["xception"], (40, 40))(frames)[0, 0]
    assert (image[:20, 20:] > 0).all() and (image[20:] == -1).all() and (image[:, :20] == -1).all()


def test_a_network_that_needs_more_pixels_gets_no_more_detail():
    frames = np.random.default_rng(0).random((1, 1, 16, 16), np.float32)
    image = Pictures.of(frames, NETWORKS["inceptionv3"], (16, 16))(frames)[0, 0]
    assert image.shape == (80, 80)
    assert image == pytest.approx(np.kron(image[::5, ::5], np.ones((5, 5))))
