"""Learns and follows what the untouched sensor reads.

The level falls at once, because nothing but a wrong level reads below rest. It rises slowly, and
never under a touch, so a grasp held for an hour stays a grasp.
"""

import math

import numpy as np

from tactiled.arrays import Floats
from tactiled.sensor.pressure import NOISE_DEVIATIONS, Converter, RestLevel, Solved
from tactiled.sensor.settings import Sensor
from tactiled.wire.frames import Scan

LEARNING_SCANS = 24
FOLLOW_S = 3.0
#: Rounding alone leaves 0.29 counts; a quiet moment must not make the thresholds hair triggers.
LEAST_NOISE_COUNTS = 0.5


def learn_rest(scans: list[Scan], converter: Converter, lowest_rest_ohm: float | None) -> RestLevel:
    """From whole scans. A taxel under `lowest_rest_ohm` is taken to be pressed, not resting."""
    counts = np.array([scan.counts for scan in scans], dtype=float)
    totals = np.median([scan.totals for scan in scans], axis=0)
    typical = np.median(counts, axis=0)
    # The ADC cuts off noise below zero, so near zero only the upper half can be measured.
    upper = 2 * np.mean(np.maximum(counts - typical, 0) ** 2, axis=0)
    variances = np.where(typical < 3, upper, counts.var(axis=0, ddof=1))
    # A press or release during these scans must not pass for noise.
    calm = variances[variances <= 4 * max(np.percentile(variances, 25), 0.5)]
    noise = max(math.sqrt(calm.mean()), LEAST_NOISE_COUNTS)
    zero = float(np.median([scan.zero for scan in scans]))
    steady = (variances <= 4 * noise**2) & (typical >= 3)
    unloaded = RestLevel(np.zeros(typical.shape), zero, noise)
    level = np.where(steady, counts.mean(axis=0), typical)
    microsiemens = np.maximum(converter.solve(level, totals, unloaded).microsiemens, 0)
    if lowest_rest_ohm is not None:
        pressed = microsiemens > 1e6 / lowest_rest_ohm
        microsiemens[pressed] = 0 if pressed.all() else np.median(microsiemens[~pressed])
    return unloaded._replace(microsiemens=microsiemens)


class RestTracker:
    def __init__(self, sensor: Sensor, converter: Converter, level: RestLevel) -> None:
        self.level = level
        self._touch = converter.microsiemens_at(sensor.touch_kpa)
        self._floor = converter.microsiemens_at(sensor.floor_kpa)
        self._per_count = 1e6 / sensor.sense_ohm / 1023
        self._followed_at = np.full(sensor.wire_shape[1], -math.inf)

    def follow(self, time: float, scan: Scan, solved: Solved, touched: bool) -> None:
        """Uses the columns that came whole: the others hold only what exceeded a threshold."""
        waited = np.abs(time - self._followed_at)
        due = scan.whole & (waited > 0.1)
        if not np.count_nonzero(due):
            return
        self._followed_at[due] = time
        added = solved.microsiemens - self.level.microsiemens
        noise = solved.microsiemens_per_count * (NOISE_DEVIATIONS * self.level.noise_counts)
        # A loaded column measures more coarsely, and so counts for less.
        weight = (self._per_count / solved.microsiemens_per_count) * (np.minimum(waited, 0.5) / FOLLOW_S)
        resting = added < (self._floor if touched else self._touch)
        step = np.where(added < -noise, 1.0, resting * weight) * due
        self._move(self.level.microsiemens + step * added)

    def absorb(self, solved: Solved) -> None:
        """Takes what a lifted load left behind as rest; it falls again as the material recovers."""
        added = solved.microsiemens - self.level.microsiemens
        self._move(np.where(added > self._floor, solved.microsiemens, self.level.microsiemens))

    def _move(self, microsiemens: Floats) -> None:
        self.level = self.level._replace(microsiemens=np.maximum(microsiemens, 0))
