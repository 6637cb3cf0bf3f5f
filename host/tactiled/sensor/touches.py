"""Turns a stream of pressure frames into touches: a start, exactly one final grasp, and an end."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from tactiled.arrays import Floats
from tactiled.sensor.grasp import BRIEF_S, SETTLE_S, Grasp, Progress, Sample, window_frame

START_S = 0.008
RELEASE_S = 0.03
#: A touch holds until every taxel is under this share of the pressure that starts one.
HYSTERESIS = 0.6
#: Velostat keeps a few percent of a load after it is lifted. Up to this share is not a touch.
RESIDUE = 0.08

Reason = Literal["released", "fault", "tare"]


class Started(NamedTuple):
    touch: int


class Grasped(NamedTuple):
    touch: int
    window: Sequence[Sample]
    final: bool
    #: False for a brush, and for a touch that a fault or a tare cut short.
    whole: bool = True

    def frame(self) -> Floats:
        return window_frame(self.window)


class Foreseen(NamedTuple):
    """The window that the final grasp will have, unless the load moves first."""

    window: Sequence[Sample]


class Ended(NamedTuple):
    touch: int
    reason: Reason
    brief: bool


TouchEvent = Started | Foreseen | Grasped | Ended


class TouchDetector:
    def __init__(self, touch_kpa: float, settle_s: float = SETTLE_S, count: int = 0) -> None:
        self._touch_kpa = touch_kpa
        self._settle_s = settle_s
        self._grasp: Grasp | None = None
        #: When the frames began to disagree with the present state.
        self._changing_since: float | None = None
        self._started = 0.0
        #: Touches so far, and so the id of the last.
        self.count = count

    @property
    def touch(self) -> int | None:
        return self.count if self._grasp else None

    def update(self, time: float, frame: Floats, load: float) -> list[TouchEvent]:
        """`load` is the frame's sum."""
        peak = frame.item(frame.argmax())
        grasp = self._grasp
        if grasp is None:
            if self._held_for(time, peak >= self._touch_kpa) < START_S:
                return []
            self.count += 1
            self._started, self._changing_since = time, None
            self._grasp = Grasp(self._settle_s)
            self._grasp.add(time, frame, load)
            return [Started(self.count)]
        events: list[TouchEvent] = []
        progress = grasp.add(time, frame, load)
        if progress is Progress.RIPE:
            events.append(Foreseen(grasp.ripe))
        elif progress is not Progress.MOVING:
            events.append(Grasped(self.count, grasp.ripe if grasp.settled else grasp.latest(), grasp.settled))
        lifted_s = self._held_for(time, self._lifted(grasp, frame, load, peak))
        if lifted_s == 0 and not grasp.settled:
            events.append(Foreseen(grasp.strongest()))
        if lifted_s >= RELEASE_S:
            events += self.end("released", whole=time - lifted_s - self._started >= BRIEF_S)
        return events

    def end(self, reason: Reason, whole: bool = False) -> list[TouchEvent]:
        grasp, self._grasp, self._changing_since = self._grasp, None, None
        if grasp is None:
            return []
        ended = Ended(self.count, reason, brief=reason == "released" and not whole)
        return [ended] if grasp.settled else [Grasped(self.count, grasp.strongest(), True, whole), ended]

    def _lifted(self, grasp: Grasp, frame: Floats, load: float, peak: float) -> bool:
        if peak < HYSTERESIS * self._touch_kpa:
            return True
        if load > RESIDUE * grasp.peak_load:
            return False
        strongest = grasp.strongest()
        return bool(np.all(frame <= np.maximum(RESIDUE * strongest[len(strongest) // 2][1], self._touch_kpa)))

    def _held_for(self, time: float, changing: bool) -> float:
        if not changing:
            self._changing_since = None
            return -1.0
        if self._changing_since is None:
            self._changing_since = time
        return time - self._changing_since
