"""Simulated objects, pressed into a foam-covered pad at a random pose and force.

An object is the gap in mm between its underside and the pad at first contact, as a function of position
in its own frame. The foam is a bed of springs that also spreads each load a little, and a taxel reads
the mean pressure over its square electrode. Names and overall sizes follow the two papers; details such
as ribs and buttons are ours.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from tactiled.arrays import Floats
from tactiled.errors import SettingsError

Shape = tuple[int, int, int]
Surface = Callable[[Floats, Floats], Floats]

PALM_MM = 56.0
FINGERTIP_MM = 15.0
ELECTRODE_SHARE = 3.0 / 3.5  # of the pitch; the rest is dead
FOAM_KPA_PER_MM = 110.0
FOAM_SPREAD_MM = 1.0
MAX_KPA = 300.0
MAX_ROW_KPA = 1450.0  # keeps a row pin of the default wiring within its current
MIN_KPA = 2.0
GRID_POINTS = 72


def _rod(x0: float, y0: float, x1: float, y1: float, radius: float, lift: float = 0.0) -> Surface:
    """A cylinder with round ends on its side; a ball where the ends coincide."""
    dx, dy = x1 - x0, y1 - y0

    def gap(x: Floats, y: Floats) -> Floats:
        along = np.clip(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy or 1.0), 0, 1)
        return lift + ((x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2) / (2 * radius)

    return gap


def _ball(x: float, y: float, radius: float, lift: float = 0.0) -> Surface:
    return _rod(x, y, x, y, radius, lift)


def _plate(x0: float, y0: float, x1: float, y1: float, lift: float = 0.0) -> Surface:
    return lambda x, y: lift + np.abs(x - x.clip(x0, x1)) ** 2 + np.abs(y - y.clip(y0, y1)) ** 2


def _ring(x0: float, y0: float, radius: float, wire_radius: float, lift: float = 0.0) -> Surface:
    return lambda x, y: lift + (np.hypot(x - x0, y - y0) - radius) ** 2 / (2 * wire_radius)


def _dome(radius_x: float, radius_y: float) -> Surface:
    return lambda x, y: x**2 / (2 * radius_x) + y**2 / (2 * radius_y)


def _union(*parts: Surface) -> Surface:
    return lambda x, y: np.minimum.reduce([part(x, y) for part in parts])


def _ribbed(body: Surface, period_mm: float, depth_mm: float) -> Surface:
    return lambda x, y: body(x, y) + depth_mm * np.sin(np.pi * x / period_mm) ** 2


def _lying(diameter: float, length: float) -> Surface:
    return _rod(-length / 2, 0, length / 2, 0, diameter / 2)


_PALM: dict[str, Surface] = {
    "battery": lambda x, y: y**2 / 33 + (np.abs(x) - 19).clip(0) ** 2,
    "remote_controller": _union(*(_ball(x, y, 4) for x in range(-42, 43, 14) for y in (-13, 0, 13))),
    "plastic_tongs": _union(_rod(-60, 2, 60, 19, 3), _rod(-60, -2, 60, -19, 3)),
    "screwdriver": _union(_rod(-70, 0, -4, 0, 19), _rod(0, 0, 90, 0, 2.5, lift=0.3)),
    "coffee_cup": _ring(0, 0, 21, 2),
    "scissors": _union(_rod(-12, -9, 50, 14, 1.5), _rod(-12, 9, 50, -14, 1.5), _ball(12, 0, 4, -0.5)),
    "fixed_wrench": _union(_plate(-90, -2.5, 0, 2.5), _rod(2, 0, 10, 10, 3), _rod(2, 0, 10, -10, 3),
                           _rod(10, 10, 20, 8, 3), _rod(10, -10, 20, -8, 3)),
    "allen_key": _union(_rod(-76, -10, 12, -10, 3), _rod(12, -10, 12, 21, 3)),
    "golf_ball": _ball(0, 0, 20),
    "measuring_tape": _union(_ring(0, 0, 15, 2, lift=0.2), _ball(0, 0, 6)),
    "computer_mouse": _dome(130, 40),
    "brush": _union(*(_rod(-50, y, 50, y, 1.2) for y in (-11, 0, 11))),
    "amp_meter": _union(*(_rod(-15, side, 15, side, 1.5) for side in (-15, 15)),
                        *(_rod(side, -15, side, 15, 1.5) for side in (-15, 15))),
    "cola_bottle": _union(*(_ball(17 * np.cos(a), 17 * np.sin(a), 8) for a in np.arange(5) * 0.4 * np.pi)),
    "pen": _lying(12, 147),
    "charger": _plate(-14, -9, 14, 9),
    "soda_bottle": _ribbed(_lying(65, 155), 30, 2.5),
    "variable_wrench": _union(_plate(-100, -3, 0, 3), _plate(3, -13, 11, 9), _plate(11, -13, 22, -9)),
    "water_bottle": _ribbed(_lying(60, 175), 11, 2.0),
    "cream_bottle": _lying(75, 160),
}  # fmt: skip

_FLAT = _plate(-20, -20, 20, 20)
_FACE_EDGE = _plate(-20, -20, 1, 20)
_EDGE = _lying(3, 60)
#: For the thumb and then each finger: the surface that it meets, and its usual force in N.
_FINGERTIPS: dict[str, list[tuple[Surface, float]]] = {
    "cube": [(_FLAT, 22), (_FLAT, 14), (_FLAT, 12), (_FACE_EDGE, 6), (_EDGE, 2)],
    "cuboid": [(_FLAT, 22), (_FACE_EDGE, 10), (_FLAT, 11), (_FLAT, 9), (_FACE_EDGE, 5)],
    "cylinder": [(_lying(36, 60), force) for force in (16, 10, 10, 8, 5)],
    "ellipsoid": [(_dome(30, 16), 15), (_dome(14, 10), 7), (_dome(30, 16), 11), (_dome(22, 12), 8),
                  (_dome(8, 8), 3)],
    "irregular": [(_union(_ball(-3, -3, 5), _ball(4, 3, 4)), 13), (_rod(-9, -9, 9, 9, 2), 9),
                  (_ball(3, -2, 4), 6), (_ribbed(_FLAT, 8, 1.0), 10), (_ball(-3, 3, 3), 3)],
}  # fmt: skip


def names(shape: Shape) -> list[str]:
    """The objects for a sensor of [pads, H, W]: things to lay on one pad, or to grasp with several."""
    return list(_PALM if shape[0] == 1 else _FINGERTIPS)


def press(name: str, shape: Shape, rng: np.random.Generator) -> Floats:
    """One settled touch in kPa, float32 [pads, H, W]."""
    if name not in names(shape):
        raise SettingsError(f"no simulated object is called {name!r}. Choose from {', '.join(names(shape))}.")
    pads, rows, columns = shape
    if pads == 1:
        pose = (*rng.uniform(-6, 6, 2), rng.uniform(0, 2 * np.pi))
        frame = _indent(_PALM[name], pose, rng.uniform(35, 65), PALM_MM, rows, columns, rng)[None]
    else:
        grip = rng.uniform(0.7, 1.3)
        fingers = [_FINGERTIPS[name][pad % len(_FINGERTIPS[name])] for pad in range(pads)]
        frame = np.stack(
            [
                _indent(
                    surface,
                    (*rng.normal(0, 1.3, 2), rng.normal(0, 0.25)),
                    force_n * grip * rng.uniform(0.75, 1.25),
                    FINGERTIP_MM,
                    rows,
                    columns,
                    rng,
                )
                for surface, force_n in fingers
            ]
        )
    frame /= max(1.0, frame.max() / MAX_KPA, frame.sum(axis=-1).max() / MAX_ROW_KPA)
    return np.where(frame < MIN_KPA, 0, frame.clip(max=MAX_KPA)).astype(np.float32)


def _indent(
    surface: Surface,
    pose: tuple[float, ...],
    force_n: float,
    side_mm: float,
    rows: int,
    columns: int,
    rng: np.random.Generator,
) -> Floats:
    """`pose` is x and y in mm and an angle; `side_mm` is the pad's longer side."""
    pitch_mm = side_mm / max(rows, columns)
    (ys, row_weights), (xs, column_weights) = _electrodes(rows, pitch_mm), _electrodes(columns, pitch_mm)
    x, y = xs[None, :] - pose[0], ys[:, None] - pose[1]
    cos, sin = np.cos(pose[2]), np.sin(pose[2])
    tilt = rng.normal(0, 0.008, 2)
    gap = surface(cos * x + sin * y, cos * y - sin * x) + tilt[0] * x + tilt[1] * y
    # The depth at which the springs carry the force, were the nearest k of them in contact, for each k.
    # It falls while the next spring still touches and rises after that, so the least one is the answer.
    spring_n_per_mm = FOAM_KPA_PER_MM * 1e-3 * (xs[1] - xs[0]) * (ys[1] - ys[0])
    force_n *= rows * columns / max(rows, columns) ** 2
    depths = (force_n / spring_n_per_mm + np.sort(gap, axis=None).cumsum()) / np.arange(1, gap.size + 1)
    return row_weights @ (FOAM_KPA_PER_MM * (depths.min() - gap).clip(0)) @ column_weights.T


@cache
def _electrodes(count: int, pitch_mm: float) -> tuple[Floats, Floats]:
    """Along one axis: points in mm, and how much each taxel feels of a load at each point."""
    points = np.linspace(-0.5, 0.5, GRID_POINTS) * count * pitch_mm
    centres = np.arange(count) - (count - 1) / 2
    electrode = (centres[:, None] + np.linspace(-0.5, 0.5, 9) * ELECTRODE_SHARE) * pitch_mm
    weights = np.exp(-0.5 * ((electrode[..., None] - points) / FOAM_SPREAD_MM) ** 2).sum(axis=1)
    return points, weights / weights.sum(axis=1, keepdims=True)
