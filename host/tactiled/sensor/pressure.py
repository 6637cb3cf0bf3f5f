"""The one stateless path from raw counts to kPa, shared by serving and training."""

import functools
from typing import NamedTuple

import numpy as np

from tactiled.arrays import Floats, Ints
from tactiled.sensor.inverse import Inverse
from tactiled.sensor.settings import Sensor
from tactiled.wire.packets import FULL_SCALE

#: A taxel shows pressure once it stands this many noise deviations over its rest.
NOISE_DEVIATIONS = 4.0
#: With less headroom than this, one count of noise is over 5% of every pressure in the column.
SATURATED_HEADROOM = 20 / FULL_SCALE


class RestLevel(NamedTuple):
    """What the untouched sensor reads."""

    microsiemens: Floats  #: [rows, columns]
    zero_counts: float = 0.0
    noise_counts: float = 1.0


class Solved(NamedTuple):
    """A scan with the circuit undone, in wire order."""

    microsiemens: Floats
    #: What one count is worth at each taxel, which grows as its column is loaded.
    microsiemens_per_count: Floats
    saturated_columns: list[int]


class Converter:
    """Keeps to the style of `inverse`, for the same reason."""

    def __init__(self, sensor: Sensor) -> None:
        self.layout = sensor.layout()
        self._amplified, self._shape = sensor.amplified, sensor.wire_shape
        self._filled = functools.lru_cache(8)(functools.partial(np.full, self._shape, dtype=float))
        self._inverse = Inverse(self._shape, (sensor.driver_ohm + sensor.series_ohm) / sensor.sense_ohm)
        self._zero, self._one, self._count = map(self._filled, (0, 1, 1 / FULL_SCALE))
        self._sense_microsiemens = self._filled(1e6 / sensor.sense_ohm)
        self._count_microsiemens = self._count * self._sense_microsiemens
        self._each_row = np.ones((self._shape[0], 1))
        # Behind a shift register the total is a sum of readings, each with the ADC's offset.
        self._offsets_in_total = self._shape[0] if sensor.chained else 1
        a_ohm, b = (np.reshape(part, self._shape) for part in sensor.curves())
        self._a_megohm = a_ohm / 1e6
        self._power = -1 / b
        self._floor = self.microsiemens_at(sensor.floor_kpa)

    def microsiemens_at(self, pressure_kpa: float) -> Floats:
        """The conductance that a pressure adds to each taxel, in wire order."""
        return pressure_kpa ** (1 / self._power) / self._a_megohm

    def pressure(self, counts: Ints, totals: Ints, rest: RestLevel) -> Floats:
        """kPa [pads, H, W] from `counts` [rows, columns] and `totals` [columns], both -1 where not sent."""
        return self.pressure_of(self.solve(counts, totals, rest), rest)

    def solve(self, counts: Ints | Floats, totals: Ints | Floats, rest: RestLevel) -> Solved:
        read = counts.astype(float)
        sent = np.heaviside(read, self._one)
        readings = (read - self._filled(rest.zero_counts)) * self._count * sent
        resting = rest.microsiemens * (self._one - sent)
        unsent = resting / self._sense_microsiemens
        if self._amplified:
            conductance, headroom = self._inverse.of_amplifier(readings, unsent)
            saturated = np.flatnonzero(read.max(axis=0) >= FULL_SCALE - 2).tolist()
        else:
            spread = self._each_row.dot(totals.astype(float).reshape(1, -1))
            spread = (spread - self._filled(rest.zero_counts * self._offsets_in_total)) * self._count
            conductance, headroom = self._inverse.of_divider(readings, unsent, spread)
            full = min(headroom[0].tolist()) < SATURATED_HEADROOM
            saturated = np.flatnonzero(headroom[0] < SATURATED_HEADROOM).tolist() if full else []
        microsiemens = conductance * self._sense_microsiemens * sent + resting
        return Solved(microsiemens, self._count_microsiemens / headroom, saturated)

    def pressure_of(self, solved: Solved, rest: RestLevel) -> Floats:
        added = solved.microsiemens - rest.microsiemens
        noise = solved.microsiemens_per_count * self._filled(NOISE_DEVIATIONS * rest.noise_counts)
        least = np.maximum(self._floor, noise)
        # Raised to the least first, because powers of zero take a slow path.
        kpa = np.power(np.maximum(added, least) * self._a_megohm, self._power)
        return self.layout.arrange(kpa * np.heaviside(added - least, self._zero))

    def saturated(self, solved: Solved, pressure: Floats) -> list[int]:
        """Flat indices of the touched taxels whose pressure cannot be trusted."""
        if not solved.saturated_columns:
            return []
        flags = np.zeros(self._shape)
        flags[:, solved.saturated_columns] = 1
        return np.flatnonzero(self.layout.arrange(flags) * pressure).tolist()
