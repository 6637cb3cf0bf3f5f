"""Builds the messages that describe a scan."""

import numpy as np

from tactiled.api.messages import Frame, PadLoad, Raw
from tactiled.daemon.recogniser import Stamp
from tactiled.link.stream import Sensed
from tactiled.sensor.pressure import RestLevel
from tactiled.sensor.settings import Sensor


class Reporter:
    def __init__(self, sensor: Sensor) -> None:
        pads, height, width = sensor.shape
        self._shape = [pads, height, width] if pads > 1 else [height, width]
        self._wire_shape = list(sensor.wire_shape)
        self._names = [pad.name for pad in sensor.pads] or [sensor.name]
        self._calibrated = sensor.calibration is not None
        self._taxel_mm2 = sensor.pitch_mm**2
        self._ones = np.ones(height * width)
        self._moments = np.column_stack([self._ones, *np.indices((height, width)).reshape(2, -1)])
        self._rest: RestLevel | None = None
        self._rest_list: list[float] = []

    def frame(self, stamp: Stamp, sensed: Sensed) -> Frame:
        stamped, reading = sensed
        by_pad = reading.pressure.reshape(len(self._names), -1)
        pads = [
            PadLoad(
                name,
                round(load * self._taxel_mm2 / 1000, 4),
                taxels * self._taxel_mm2,
                (round(row / load, 3), round(column / load, 3)) if load else None,
            )
            for name, (load, row, column), taxels in zip(
                self._names,
                by_pad.dot(self._moments).tolist(),
                np.sign(by_pad).dot(self._ones).tolist(),
                strict=True,
            )
        ]
        pressure = (np.rint(by_pad.ravel() * 1000) / 1000).tolist()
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
