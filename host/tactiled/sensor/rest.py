"""Learns and follows what the untouched sensor reads.

The level falls quickly, because nothing but a wrong level keeps reading below rest. It rises slowly,
and never under a touch, so a grasp held for an hour stays a grasp.
"""

import math

import numpy as np

from tactiled.sensor.pressure import NOISE_DEVIATIONS, Converter, RestLevel, Solved
from tactiled.sensor.settings import Sensor
from tactiled.wire.frames import Scan
from tactiled.wire.packets import FULL_SCALE

LEARNING_SCANS = 24
FOLLOW_S = 3.0
#: Drift may cover the pressure that starts a touch in this long. Anything quicker is a load.
QUICKEST_DRIFT_S = 120.0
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
        self._floor = converter.microsiemens_at(sensor.floor_kpa)
        self._limits = np.dstack([self._floor.T, converter.microsiemens_at(sensor.touch_kpa).T]).tolist()
        self._per_count = 1e6 / sensor.sense_ohm / FULL_SCALE
        self._seen: list[list[float]] = level.microsiemens.T.tolist()
        self._followed_at = [-math.inf] * sensor.wire_shape[1]

    def follow(self, time: float, scan: Scan, solved: Solved, touched: bool) -> None:
        """Uses the columns that came whole: the others hold only what exceeded a threshold."""
        for column, whole in enumerate(scan.whole):
            if whole and (waited_s := abs(time - self._followed_at[column])) > 0.1:
                self._followed_at[column] = time
                self._follow_column(column, min(waited_s, 0.5), solved, touched)

    def _follow_column(self, column: int, waited_s: float, solved: Solved, touched: bool) -> None:
        # In plain floats: on so few taxels, NumPy's calls would cost more than the sums.
        per_count = solved.microsiemens_per_count.item(column)
        noise = NOISE_DEVIATIONS * self.level.noise_counts * per_count
        # A loaded column measures more coarsely, and so counts for less.
        weight = self._per_count / per_count * waited_s / FOLLOW_S
        levels = self.level.microsiemens.copy()
        rests, seen = levels[:, column].tolist(), solved.microsiemens[:, column].tolist()
        # A load that moves during one scan can make its column read low, so a fall takes two.
        before, self._seen[column] = self._seen[column], seen
        for row, (floor, touch) in enumerate(self._limits[column]):
            added, most = seen[row] - rests[row], touch * waited_s / QUICKEST_DRIFT_S
            if added < -noise:
                if before[row] < rests[row] - noise:
                    rests[row] = max(seen[row], before[row], 0.0)
            elif added < (floor if touched else touch):
                rests[row] = max(rests[row] + min(max(added * weight, -most), most), 0.0)
        levels[:, column] = rests
        self.level = self.level._replace(microsiemens=levels)

    def absorb(self, solved: Solved) -> None:
        """Takes what a lifted load left behind as rest; it falls again as the material recovers."""
        added = solved.microsiemens - self.level.microsiemens
        levels = np.where(added > self._floor, solved.microsiemens, self.level.microsiemens)
        self.level = self.level._replace(microsiemens=levels)
