"""A sensor's whole signal path: scans in, pressure and touch events out."""

from typing import NamedTuple

import numpy as np

from tactiled.arrays import Floats
from tactiled.sensor.pressure import Converter, RestLevel, Solved
from tactiled.sensor.rest import LEARNING_SCANS, RestTracker, learn_rest
from tactiled.sensor.settings import Sensor
from tactiled.sensor.touches import Ended, TouchDetector, TouchEvent
from tactiled.wire.frames import Scan


class Reading(NamedTuple):
    pressure: Floats  #: kPa [pads, H, W]
    saturated: list[int]
    solved: Solved
    #: The level that `pressure` was computed from.
    rest: RestLevel


class SignalPath:
    """`read` and `digest` are apart so that a frame can be published between them."""

    def __init__(self, sensor: Sensor, touches_so_far: int = 0) -> None:
        self.sensor = sensor
        self.converter = Converter(sensor)
        self.touches = TouchDetector(sensor.touch_kpa, sensor.settle_s, touches_so_far)
        self._ones = np.ones(sensor.shape).ravel()
        self._rest: RestTracker | None = None
        self._learning: list[Scan] | None = []
        self._lowest_rest_ohm: float | None = sensor.lowest_rest_ohm

    @property
    def rest(self) -> RestLevel | None:
        """None while it is being learned, which takes whole scans."""
        return self._rest.level if self._rest and self._learning is None else None

    def tare(self) -> list[TouchEvent]:
        """Takes whatever is on the sensor as rest."""
        self._learning, self._lowest_rest_ohm = [], None
        return self.touches.end("tare")

    def read(self, scan: Scan) -> Reading | None:
        """None until the first rest level is known."""
        if self._learning is not None and all(scan.whole):
            self._learning.append(scan)
            if len(self._learning) == LEARNING_SCANS:
                level = learn_rest(self._learning, self.converter, self._lowest_rest_ohm)
                self._rest, self._learning = RestTracker(self.sensor, self.converter, level), None
        if self._rest is None:
            return None
        rest = self._rest.level
        solved = self.converter.solve(scan.counts, scan.totals, rest)
        pressure = self.converter.pressure_of(solved, rest)
        return Reading(pressure, self.converter.saturated(solved, pressure), solved, rest)

    def digest(self, time: float, scan: Scan, reading: Reading) -> list[TouchEvent]:
        if self._rest is None or self._learning is not None:
            return []
        events = self.touches.update(time, reading.pressure, float(reading.pressure.ravel().dot(self._ones)))
        if events and isinstance(events[-1], Ended):
            self._rest.absorb(reading.solved)
        self._rest.follow(time, scan, reading.solved, touched=self.touches.touch is not None)
        return events
