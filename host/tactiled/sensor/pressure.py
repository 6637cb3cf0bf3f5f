"""The one stateless path from raw counts to kPa, shared by serving and training."""

from typing import NamedTuple

import numpy as np

from tactiled.arrays import Bools, Floats, Ints
from tactiled.sensor.inverse import invert_amplifier, invert_divider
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
    #: What one count is worth in each column, which grows as the column is loaded.
    microsiemens_per_count: Floats
    saturated_columns: Bools


class Converter:
    def __init__(self, sensor: Sensor) -> None:
        self.layout = sensor.layout()
        self._amplified = sensor.amplified
        self._sense_microsiemens = 1e6 / sensor.sense_ohm
        self._driver = (sensor.driver_ohm + sensor.series_ohm) / sensor.sense_ohm
        # Behind a shift register the total is a sum of readings, each with the ADC's offset.
        self._offsets_in_total = sensor.wire_shape[0] if sensor.chained else 1
        a_ohm, b = (np.reshape(part, sensor.wire_shape) for part in sensor.curves())
        self._a_megohm = a_ohm / 1e6
        self._power = -1 / b
        self._floor = self.microsiemens_at(sensor.floor_kpa)

    def microsiemens_at(self, pressure_kpa: float | Floats) -> Floats:
        """The conductance that a pressure adds to each taxel, in wire order."""
        return pressure_kpa ** (1 / self._power) / self._a_megohm

    def pressure(self, counts: Ints, totals: Ints, rest: RestLevel) -> Floats:
        """kPa [pads, H, W] from `counts` [rows, columns] and `totals` [columns], both -1 where not sent."""
        return self.pressure_of(self.solve(counts, totals, rest), rest)

    def solve(self, counts: Ints | Floats, totals: Ints | Floats, rest: RestLevel) -> Solved:
        sent = counts >= 0
        readings = np.where(sent, (counts - rest.zero_counts) * (1 / FULL_SCALE), 0.0)
        relative_rest = rest.microsiemens * (1 / self._sense_microsiemens)
        if self._amplified:
            conductance, headroom = invert_amplifier(readings, sent, relative_rest, self._driver)
            saturated = counts.max(axis=0) >= FULL_SCALE - 2
        else:
            column_totals = (totals - rest.zero_counts * self._offsets_in_total) * (1 / FULL_SCALE)
            conductance, headroom = invert_divider(readings, sent, column_totals, relative_rest, self._driver)
            saturated = headroom < SATURATED_HEADROOM
        scale = self._sense_microsiemens
        return Solved(conductance * scale, (scale / FULL_SCALE) / headroom, saturated)

    def pressure_of(self, solved: Solved, rest: RestLevel) -> Floats:
        added = solved.microsiemens - rest.microsiemens
        noise = solved.microsiemens_per_count * (NOISE_DEVIATIONS * rest.noise_counts)
        touched = added > np.maximum(self._floor, noise)
        kpa = np.power(added * self._a_megohm, self._power, out=np.zeros(added.shape), where=touched)
        return self.layout.arrange(kpa)

    def saturated(self, solved: Solved, pressure: Floats) -> list[int]:
        """Flat indices of the touched taxels whose pressure cannot be trusted."""
        if not np.count_nonzero(solved.saturated_columns):
            return []
        flags = np.broadcast_to(solved.saturated_columns, solved.microsiemens.shape).astype(float)
        return np.flatnonzero(self.layout.arrange(flags) * pressure).tolist()
