"""How the sensing film turns pressure into conductance."""

import math
from dataclasses import dataclass

import numpy as np

from tactiled.arrays import Floats
from tactiled.sensor.settings import Sensor

CREEP_STEP_S = 0.02


@dataclass(frozen=True)
class Material:
    #: Taxels rest in this range, evenly in its logarithm; None for a film that rests open.
    rest_ohm: tuple[float, float] | None = None
    #: The share that a held load gains, and leaves behind when it is lifted.
    creep: float = 0.0
    creep_s: float = 5.0
    recovery_s: float = 3.0


MATERIALS = {"paper": Material(), "velostat": Material(rest_ohm=(10_000, 100_000), creep=0.05)}


class Film:
    def __init__(self, sensor: Sensor, material: Material, rng: np.random.Generator) -> None:
        self._material, self._layout, self._shape = material, sensor.layout(), sensor.wire_shape
        self._a_ohm, self._b = map(np.array, sensor.curves())
        size = len(self._b)
        self.rest_siemens = np.zeros(size)
        if material.rest_ohm:
            lowest, highest = material.rest_ohm
            self.rest_siemens = 1 / (lowest * (highest / lowest) ** rng.random(size))
        self._crept_kpa = self._kpa = np.zeros(size)
        self._picture: Floats | None = None
        self._time = 0.0

    def siemens(self, time: float, picture_kpa: Floats) -> Floats | None:
        """[rows, columns] in wire order; None if that is as it was at the last call."""
        creep_due = (
            bool(self._material.rest_ohm or self._material.creep) and time - self._time >= CREEP_STEP_S
        )
        if picture_kpa is self._picture and not creep_due:
            return None
        rising, falling = (
            -math.expm1((self._time - time) / tau)
            for tau in (self._material.creep_s, self._material.recovery_s)
        )
        gap = self._kpa - self._crept_kpa
        self._crept_kpa = self._crept_kpa + gap * np.where(gap > 0, rising, falling)
        self._kpa, self._picture, self._time = self._layout.scatter(picture_kpa).clip(0), picture_kpa, time
        felt_kpa = self._kpa + self._material.creep * self._crept_kpa
        return (self.rest_siemens + felt_kpa**-self._b / self._a_ohm).reshape(self._shape)
