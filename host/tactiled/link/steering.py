"""Keeps the board's thresholds in step with the host's rest level."""

import numpy as np

from tactiled.link import wiring
from tactiled.link.session import Session
from tactiled.sensor.path import SignalPath
from tactiled.wire.packets import MAX_LINES, Thresholds, Tune

#: Drift is slow, and each command costs the board a little scanning time.
CHECK_S = 0.1


class Steering:
    """Make a new one each time that the board is configured, which clears its thresholds."""

    def __init__(self, session: Session, path: SignalPath) -> None:
        self._session, self._path = session, path
        self._floor = path.converter.microsiemens_at(path.sensor.floor_kpa)
        self._levels = np.zeros(path.sensor.wire_shape, np.int16)
        self._tuning: Tune = wiring.tuning(path.sensor, None)
        self._due = 0.0

    def update(self, now: float) -> None:
        if now < self._due or not self._session.idle:
            return
        self._due = now + CHECK_S
        sensor, rest = self._path.sensor, self._path.rest
        if rest is not None and not sensor.full_scan:
            levels = wiring.levels(sensor, rest, self._floor)
            # Too high hides a touch; one too low only costs bytes, and lets noise at a boundary rest.
            stale = ((levels < self._levels) | (levels > self._levels + 1)).any(axis=0)
            if self._tuning.full_scan:
                stale = (levels != self._levels).any(axis=0)
            for column in np.flatnonzero(stale).tolist():
                self._levels[:, column] = levels[:, column]
                packed = bytes(levels[:, column].tolist()).ljust(MAX_LINES, b"\0")
                self._session.command(Thresholds(0, column, packed))
        if (tuning := wiring.tuning(sensor, rest)) != self._tuning:
            self._tuning = tuning
            self._session.command(tuning)
