"""A board read directly by a tool, in full scans."""

import select
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import msgspec

from tactiled.errors import LinkError
from tactiled.link import wiring
from tactiled.link.connection import NO_HELLO
from tactiled.link.port import Port
from tactiled.link.session import Session, Stamped
from tactiled.sensor.settings import Sensor, load_sensor
from tactiled.tools.loan import borrowed
from tactiled.wire.frames import Scan
from tactiled.wire.packets import Overload

#: Outlasts the bootloader, which runs each time that the port is opened.
PATIENCE_S = 6.0


class DirectBoard:
    def __init__(self, port: Port, sensor: Sensor, lent: bool) -> None:
        self.port, self.sensor, self.lent = port, sensor, lent
        self.session = Session(wiring.configuration(sensor), sensor.max_baud, wiring.sample_s(sensor))
        self.overload: Overload | None = None

    def scans(self) -> Iterator[Scan]:
        """For ever, from now; what waited in the port is skipped."""
        began = deadline = time.monotonic()
        deadline += PATIENCE_S
        fresh = False
        while (now := time.monotonic()) < deadline:
            if select.select([self.port.fd], [], [], 0.1 * fresh)[0]:
                for event in self.session.feed(self.port.read(), time.monotonic()):
                    if isinstance(event, Overload):
                        self.overload = event
                    elif isinstance(event, Stamped) and fresh:
                        yield event.scan
                        deadline = time.monotonic() + PATIENCE_S
            else:
                fresh = True
            fresh = fresh or now - began > 0.5
            self.session.check_silence(now)
            self.port.serve(self.session)
        raise LinkError(self.session.refusal or NO_HELLO.format(self.port.path))


@contextmanager
def open_board(
    port: str | None, sensor: str | None, connect: str, **overrides: object
) -> Iterator[DirectBoard]:
    """With no `sensor`, the daemon's settings are used if it lends the port, and else the default palm's."""
    named = load_sensor(sensor) if sensor else None
    with borrowed(port, connect) as loan, closing(Port(loan.port)) as opened:
        settings = msgspec.structs.replace(named or loan.sensor or Sensor(), **overrides)
        yield DirectBoard(opened, settings, lent=loan.sensor is not None)
