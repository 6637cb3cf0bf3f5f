"""The host's side joined straight to a stand, in simulated time: repeatable, and as fast as it can go."""

from tactiled.emulator.stand import Stand
from tactiled.link.session import Down
from tactiled.link.stream import Digested, Sensed, Stream
from tactiled.sensor.settings import Sensor
from tactiled.sensor.touches import TouchEvent
from tactiled.wire.packets import Overload

STEP_S = 0.001


class Loopback:
    def __init__(self, stand: Stand, sensor: Sensor | None = None) -> None:
        """`sensor` is what the host believes, where that is not the truth."""
        self.stand = stand
        self.stream = Stream(sensor or stand.sensor)
        self.touch_events: list[TouchEvent] = []
        self.troubles: list[Down | Overload] = []

    def run(self, seconds: float, step_s: float = STEP_S) -> list[Sensed]:
        stand, session, frames = self.stand, self.stream.session, []
        for _ in range(round(seconds / step_s)):
            data = stand.step(step_s, session.take_outgoing(), session.baud)
            events = [*self.stream.feed(data, stand.time)] if data else []
            for event in (*events, session.check_silence(stand.time)):
                if isinstance(event, Digested):
                    frames.append(event.sensed)
                    self.touch_events += event.events
                elif isinstance(event, Down | Overload):
                    self.troubles.append(event)
        return frames

    def settle(self) -> "Loopback":
        """Runs until the rest level is learned and the board has its thresholds."""
        while self.stream.path.rest is None:
            if self.stand.time > 30:
                raise TimeoutError("the simulated board never started scanning")
            self.run(0.05)
        self.run(0.15)
        while not self.stream.session.idle:
            self.run(0.02)
        return self
