"""Builds the messages that describe a scan."""

import numpy as np

from tactiled.api.messages import Frame, PadLoad, Raw
from tactiled.daemon.recogniser import Stamp
from tactiled.link.stream import Sensed
from tactiled.sensor.pressure import RestLevel
from tactiled.sensor.settings import Sensor

#: Numbers are published to three decimals, which halves a message.
STEPS_PER_UNIT = 1000.0


def _rounded(value: float) -> float:
    return int(value * STEPS_PER_UNIT + 0.5) / STEPS_PER_UNIT


class Reporter:
    def __init__(self, sensor: Sensor) -> None:
        pads, height, width = sensor.shape
        self._shape = [pads, height, width] if pads > 1 else [height, width]
        self._wire_shape = list(sensor.wire_shape)
        self._names = [pad.name for pad in sensor.pads] or [sensor.name]
        self._calibrated = sensor.calibration is not None
        self._taxel_mm2 = sensor.pitch_mm**2
        self._per_kpa = np.full((pads, height * width), STEPS_PER_UNIT)
        self._moments = np.column_stack(
            [np.ones(height * width), *np.indices((height, width)).reshape(2, -1)]
        )
        self._rest: RestLevel | None = None
        self._rest_list: list[float] = []

    def frame(self, stamp: Stamp, sensed: Sensed) -> Frame:
        stamped, reading = sensed
        by_pad = reading.pressure.reshape(self._per_kpa.shape)
        pressure = (np.rint(by_pad * self._per_kpa) / self._per_kpa).ravel().tolist()
        pads, size = [], by_pad.shape[1]
        for index, (load, row, column) in enumerate(by_pad.dot(self._moments).tolist()):
            touched = size - pressure[index * size : (index + 1) * size].count(0.0)
            centre = (_rounded(row / load), _rounded(column / load)) if load else None
            force_n = _rounded(load * self._taxel_mm2 / 1000)
            pads.append(PadLoad(self._names[index], force_n, touched * self._taxel_mm2, centre))
        return Frame(
            *stamp,
            stamped.seq,
            stamped.device_time,
            self._shape,
            pressure,
            reading.saturated,
            self._calibrated,
            pads,
        )

    def raw(self, stamp: Stamp, sensed: Sensed, touch: int | None) -> Raw:
        stamped, rest = sensed.stamped, sensed.reading.rest
        if rest is not self._rest:
            self._rest, self._rest_list = rest, rest.microsiemens.round(3).ravel().tolist()
        counts, totals = stamped.scan.counts.ravel().tolist(), stamped.scan.totals.tolist()
        return Raw(
            *stamp, stamped.seq, stamped.device_time, touch, self._wire_shape, counts, totals,
            self._rest_list, rest.zero_counts, rest.noise_counts,
        )  # fmt: skip
