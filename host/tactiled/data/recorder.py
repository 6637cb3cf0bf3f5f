"""Turns one sensor's messages into a recording."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from tactiled.api.client import Client
from tactiled.api.messages import Contact, Message, Raw, Setup, Status
from tactiled.data.recording import Scans, Touch, scans_name, start_session, write_scans, write_touch
from tactiled.sensor.settings import Sensor

TOPICS = ("setup", "contact", "raw", "status")
#: Counts in one file. A touch of any length holds no more than this in memory.
PART_VALUES = 1 << 19
#: The daemon reports its status every second.
SILENCE_S = 3.0

#: A touch that was saved, or a line for the user about why none was.
Outcome = Touch | str


class _Take:
    """The touch under way."""

    def __init__(self, start: Contact, label: str) -> None:
        self.start, self.label = start, label
        self.rows: list[tuple[object, ...]] = []
        self.scans = self.parts = 0
        self.first_s = self.last_s = 0.0


class Recorder:
    """Saves each touch that begins while `label` is set. A session begins with its first touch."""

    def __init__(self, recording: Path, label: str | None = None) -> None:
        self.label = label
        self._recording = recording
        self._setup: Setup | None = None
        self._session: Path | None = None
        self._saved = 0
        self._take: _Take | None = None

    def attach(self, client: Client) -> Status:
        """Returns once no touch can slip by: a status has come, so the subscription to TOPICS is in force."""
        status = client.wait_for(Status)
        self.feed(client.setup())
        return status

    def listen(self, client: Client, stopped: Callable[[], bool]) -> Iterator[Outcome]:
        heard, reported = time.monotonic(), None
        while not stopped():
            problem, outcome = reported, None
            if message := client.receive(0.1):
                if isinstance(message, Status):
                    problem = None if message.connected else message.problem or "the board is not connected."
                outcome = self.feed(message)
                heard = time.monotonic()
            elif time.monotonic() - heard > SILENCE_S:
                problem, outcome = "the daemon has gone silent.", self.finish("fault")
            if outcome:
                yield outcome
            if problem != reported:
                reported = problem
                yield f"Waiting: {problem}" if problem else "Recording again."
        if outcome := self.finish():
            yield outcome

    def _knows(self, run: str) -> bool:
        """False until it has been fed a Setup of this run: the daemon may have restarted with another."""
        return self._setup is not None and self._setup.run == run

    def feed(self, message: Message) -> Outcome | None:
        """Gives an outcome when a touch ends. After an OSError, that touch is lost and the next is not."""
        take = self._take
        if isinstance(message, Setup):
            changed = self._setup is not None and self._setup.settings != message.settings
            outcome = self.finish("fault") if changed or not self._knows(message.run) else None
            self._setup = message
            if changed:
                self._session, self._saved = None, 0
            return outcome
        if take and message.run != take.start.run:
            return self.finish("fault")
        if isinstance(message, Contact) and message.state == "start":
            outcome = self.finish("fault")
            self._take = _Take(message, self.label) if self.label and self._knows(message.run) else None
            return outcome
        if take and isinstance(message, Contact) and message.touch == take.start.touch:
            return self.finish("brief" if message.brief else message.reason or "released")
        if take and isinstance(message, Raw) and message.touch == take.start.touch:
            counts, totals, rest = message.arrays()
            levels = rest.microsiemens.astype(np.float32), rest.zero_counts, rest.noise_counts
            take.rows.append((counts, totals, *levels, message.seq, message.time, message.device_time))
            take.first_s = take.first_s if take.scans else message.device_time
            take.scans, take.last_s = take.scans + 1, message.device_time
            if len(take.rows) * counts.size >= PART_VALUES:
                self._write(take, None)
        return None

    def finish(self, reason: str = "stopped") -> Outcome | None:
        """Ends the touch under way. One that is cut short is kept if it had ample time to settle."""
        take, self._take = self._take, None
        if take is None:
            return None
        seconds = take.last_s - take.first_s
        if (
            reason == "brief"
            or not take.scans
            or (reason != "released" and seconds < 2 * self._sensor.settle_s)
        ):
            self._discard(take)
            why = "it was only a brush" if reason == "brief" else f"it was cut short ({reason})"
            return f"Skipped a touch: {why}."
        touch = Touch(take.label, take.start.time, seconds, take.scans, take.parts + bool(take.rows), reason)
        self._write(take, touch)
        self._saved += 1
        return touch

    @property
    def _sensor(self) -> Sensor:
        assert self._setup is not None
        return self._setup.settings

    def _write(self, take: _Take, finished: Touch | None) -> None:
        try:
            self._session = self._session or start_session(self._recording, self._sensor)
            if take.rows:
                scans = Scans(*map(np.array, zip(*take.rows, strict=True)))
                take.rows, take.parts = [], take.parts + 1
                write_scans(self._session, self._saved + 1, take.parts, scans)
            if finished:
                write_touch(self._session, self._saved + 1, finished)
        except OSError:
            self._take = None
            self._discard(take)
            raise

    def _discard(self, take: _Take) -> None:
        if self._session:
            for part in range(1, take.parts + 1):
                (self._session / scans_name(self._saved + 1, part)).unlink(missing_ok=True)
