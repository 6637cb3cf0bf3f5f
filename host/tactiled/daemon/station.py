"""One sensor in the daemon: its port, its signal path, its model and its messages."""

import logging
import time
from collections.abc import Callable

from tactiled.api.messages import Contact, Setup, Status
from tactiled.api.publisher import Publisher
from tactiled.daemon.config import StationConfig
from tactiled.daemon.recogniser import Recogniser, Served, Stamp
from tactiled.daemon.reports import Reporter
from tactiled.daemon.worker import Worker
from tactiled.errors import ControlError, LinkError
from tactiled.link.connection import Connection
from tactiled.link.session import Down, Up
from tactiled.link.stream import Digested, Sensed, Stream
from tactiled.link.wiring import overload_advice
from tactiled.sensor.touches import Ended, Foreseen, Grasped, Started, TouchEvent
from tactiled.wire.build_id import BUILD_ID
from tactiled.wire.packets import Overload

log = logging.getLogger("tactiled")
STATUS_S = 0.5
#: The advice outlasts the overload, so that it is still there when someone looks.
OVERLOAD_SHOWN_S = 60.0


class Station:
    def __init__(
        self, config: StationConfig, served: Served | None, publisher: Publisher, worker: Worker, control: str
    ) -> None:
        self.config, self.sensor, self.name = config, config.sensor, config.sensor.name
        self.stream = Stream(self.sensor)
        self.connection = Connection(config.attachment.port, self.stream.session)
        self.recogniser = Recogniser(served, worker, publisher.publish)
        #: The newest frame; None while the link is down.
        self.present: Sensed | None = None
        self._publisher, self._control = publisher, control
        self._reporter = Reporter(self.sensor)
        self._run = self.stream.session.run
        self._frames = self._frames_at_status = self._worst_load = 0
        self._rate = self._status_at = self._unix_offset = self._overloaded_until = 0.0
        self._overload: str | None = None
        self._logged: str | None = None
        self._tares: list[Callable[[Exception | None], None]] = []

    def on_readable(self) -> None:
        port = self.connection.port
        if port is None:
            return
        try:
            data, now = port.read(), time.monotonic()
            self._unix_offset = time.time() - now
            for event in self.stream.feed(data, now):
                if type(event) is Sensed:
                    self._on_sensed(event)
                elif type(event) is Digested:
                    self._on_digested(event)
                elif isinstance(event, Up):
                    self._on_up(event)
                elif isinstance(event, Down):
                    self._on_down()
                elif isinstance(event, Overload):
                    self._on_overload(event, now)
            port.serve(self.stream.session)
        except LinkError as error:
            self.connection.lose(error, time.monotonic())
            self._on_down()

    def tick(self, now: float) -> None:
        if self.connection.tick(now):
            self._on_down()
        if self._tares and self.stream.path.rest is not None:
            self._finish_tares(None)
        if now - self._status_at >= STATUS_S:
            self._rate = round((self._frames - self._frames_at_status) / (now - self._status_at), 1)
            self._status_at, self._frames_at_status = now, self._frames
            self.announce()

    def announce(self) -> None:
        """State may be sent at any time; events only once."""
        status = self.status()
        self._publisher.publish(status)
        if self._publisher.wants(Setup.TOPIC, self.name):
            self._publisher.publish(self.setup())
        if status.problem and status.problem != self._logged:
            log.warning("%s: %s", self.name, status.problem)
        self._logged = status.problem

    def stamp(self, sensed: Sensed | None = None) -> Stamp:
        return self.name, sensed.stamped.host_time + self._unix_offset if sensed else time.time(), self._run

    def setup(self) -> Setup:
        return Setup(*self.stamp(), self.sensor)

    def status(self) -> Status:
        session, recogniser = self.stream.session, self.recogniser
        overload = self._overload if time.monotonic() < self._overloaded_until else None
        return Status(
            *self.stamp(),
            connected=self.present is not None,
            frames=self._frames,
            **vars(session.counters),
            touch=self.stream.path.touches.touch,
            result=recogniser.last,
            exploration=recogniser.verdict,
            rate=self._rate,
            port=self.connection.path,
            baud=session.baud,
            firmware=f"{session.hello.build:08x}" if session.hello else None,
            calibrated=self.sensor.calibration is not None,
            model=recogniser.served.info if recogniser.served else None,
            problem=self.connection.problem or overload or recogniser.problem,
            control=self._control,
        )

    def require_frame(self) -> Sensed:
        if self.present is None:
            raise ControlError(
                f"{self.name} is not connected: {self.connection.problem or 'it is starting.'}"
            )
        return self.present

    def tare(self, done: Callable[[Exception | None], None]) -> None:
        self.require_frame()
        self._tares.append(done)
        self._on_touch(self.stream.path.tare(), self.stamp())

    def let_go(self, why: str, seconds: float) -> None:
        """Closes the port, and leaves it alone for that long."""
        self._logged = why
        self.connection.close(why, time.monotonic() + seconds)
        self._on_down()

    def _on_sensed(self, sensed: Sensed) -> None:
        if self._publisher.wants("frame", self.name):
            self._publisher.publish(self._reporter.frame(self.stamp(sensed), sensed))
        self._frames += 1
        was_down, self.present = self.present is None, sensed
        if was_down:
            self.announce()

    def _on_digested(self, digested: Digested) -> None:
        sensed, events = digested
        ended = events[-1] if events and isinstance(events[-1], Ended) else None
        if events:
            self._on_touch(events[:-1] if ended else events, self.stamp(sensed))
        # A touch's raw frames lie between its start and its end, which is what a recorder relies on.
        if self._publisher.wants("raw", self.name):
            touch = ended.touch if ended else self.stream.path.touches.touch
            self._publisher.publish(self._reporter.raw(self.stamp(sensed), sensed, touch))
        if ended:
            self._on_touch([ended], self.stamp(sensed))

    def _on_touch(self, events: list[TouchEvent], stamp: Stamp) -> None:
        for event in events:
            if isinstance(event, Grasped):
                self.recogniser.on_grasp(event, stamp)
            elif isinstance(event, Foreseen):
                self.recogniser.foresee(event.window)
            elif isinstance(event, Started):
                self._publisher.publish(Contact(*stamp, event.touch, "start"))
            else:
                self._publisher.publish(Contact(*stamp, event.touch, "end", event.reason, event.brief))

    def _on_up(self, up: Up) -> None:
        # Taken only now, so that a touch that a reset cut short ends in the run that it began in.
        self._run = self.stream.session.run
        notes = " after a watchdog reset" * up.hello.watchdog_reset
        notes += "; its firmware is another build, which `tactile flash` would replace" * (
            up.hello.build != BUILD_ID
        )
        log.info(
            "%s: scanning on %s at %d baud%s",
            self.name,
            self.connection.path,
            self.stream.session.baud,
            notes,
        )

    def _on_overload(self, overload: Overload, now: float) -> None:
        # Only a clearly worse one changes the advice, or the log would repeat it at every retry.
        if now > self._overloaded_until or overload.load > 1.1 * self._worst_load:
            self._overload = overload_advice(self.sensor, overload.row, overload.load)
            self._worst_load = overload.load
        self._overloaded_until = now + OVERLOAD_SHOWN_S

    def _on_down(self) -> None:
        was_up, self.present = self.present is not None, None
        self._on_touch(self.stream.path.touches.end("fault"), self.stamp())
        self._finish_tares(ControlError(f"{self.name} was disconnected during the tare."))
        if was_up:
            self.announce()

    def _finish_tares(self, error: Exception | None) -> None:
        while self._tares:
            self._tares.pop()(error)
