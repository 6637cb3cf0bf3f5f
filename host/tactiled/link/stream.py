"""From a board's bytes to pressure: the session, the signal path and the thresholds between them."""

from collections.abc import Iterator
from typing import NamedTuple

from tactiled.link import wiring
from tactiled.link.session import Down, Session, Stamped, Up
from tactiled.link.steering import Steering
from tactiled.sensor.path import Reading, SignalPath
from tactiled.sensor.settings import Sensor
from tactiled.sensor.touches import TouchEvent
from tactiled.wire.packets import Overload


class Sensed(NamedTuple):
    stamped: Stamped
    reading: Reading


class Digested(NamedTuple):
    """Follows each `Sensed`, which comes first so that it can be published without waiting."""

    sensed: Sensed
    events: list[TouchEvent]


class Stream:
    def __init__(self, sensor: Sensor) -> None:
        self.session = Session(wiring.configuration(sensor), sensor.max_baud, wiring.sample_s(sensor))
        self.path = SignalPath(sensor)
        self._steering = Steering(self.session, self.path)

    def feed(self, data: bytes, now: float) -> Iterator[Sensed | Digested | Up | Down | Overload]:
        for event in self.session.feed(data, now):
            if type(event) is not Stamped:
                if isinstance(event, Up):
                    self._steering = Steering(self.session, self.path)
                yield event  # type: ignore[misc]
            elif (reading := self.path.read(event.scan)) is not None:
                sensed = Sensed(event, reading)
                yield sensed
                yield Digested(sensed, self.path.digest(event.device_time, event.scan, reading))
        if self.session.streaming:
            self._steering.update(now)
