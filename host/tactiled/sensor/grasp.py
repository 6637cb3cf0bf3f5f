"""Picks the one frame that stands for a touch. Serving and training both come through here.

A grasp has settled once its load has stayed within a band for `settle_s`. Its frame is then the mean
of 100 ms near the end of that time, with spikes repaired. A touch that ends sooner gives its most
loaded 100 ms.
"""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from enum import Enum

import numpy as np

from tactiled.arrays import Floats

WINDOW_S = 0.1
SETTLE_S = 0.6
#: Wide enough for creep and noise, narrow enough that a closing hand leaves it.
STEADY_BAND = 0.08
SMOOTHING_S = 0.02
#: The window closes this long before the grasp counts as settled, so that the model has a head start.
HEAD_START_S = 0.05
#: Anything shorter is a brush: it is reported, but not as a known object.
BRIEF_S = 0.06
#: Where the units are unknown, a touch starts at this share of its greatest load.
RELATIVE_START = 0.15

Sample = tuple[float, Floats, float]  # time, frame, load


class Progress(Enum):
    MOVING = 0
    #: Steady for one window: worth a provisional answer.
    PAUSED = 1
    #: About to settle, with its window known.
    RIPE = 2
    SETTLED = 3


class Grasp:
    def __init__(self, settle_s: float = SETTLE_S) -> None:
        self._settle_s = settle_s
        self._window: deque[Sample] = deque()
        self._window_load = 0.0
        self._best: Sequence[Sample] = ()
        self._smooth = self._level = self._since = 0.0
        self._paused = False
        #: The window that will stand for the grasp if it stays steady; empty until then.
        self.ripe: Sequence[Sample] = ()
        self.settled = False
        #: The greatest mean load over a window so far.
        self.peak_load = 0.0

    def add(self, time: float, frame: Floats, load: float) -> Progress:
        """PAUSED and RIPE come once a plateau, and SETTLED once a touch."""
        window = self._window
        if window:
            self._smooth += (load - self._smooth) * -math.expm1((window[-1][0] - time) / SMOOTHING_S)
        else:
            self._smooth, self._level, self._since = load, load, time
        window.append((time, frame, load))
        self._window_load += load
        while window[0][0] < time - WINDOW_S:
            self._window_load -= window.popleft()[2]
        mean_load = self._window_load / len(window)
        if mean_load >= self.peak_load or not self._best:
            self.peak_load, self._best = mean_load, tuple(window)
        if self.settled:
            return Progress.MOVING
        if abs(self._smooth - self._level) > STEADY_BAND * abs(self._level):
            self._level, self._since, self._paused, self.ripe = self._smooth, time, False, ()
        ripening = not self.ripe and time - self._since >= self._settle_s - HEAD_START_S
        if ripening:
            self.ripe = tuple(window)
        if time - self._since >= self._settle_s:
            self.settled = True
            return Progress.SETTLED
        if ripening:
            return Progress.RIPE
        if time - self._since >= WINDOW_S and not self._paused:
            self._paused = True
            return Progress.PAUSED
        return Progress.MOVING

    def latest(self) -> Sequence[Sample]:
        return tuple(self._window)

    def strongest(self) -> Sequence[Sample]:
        return self._best


def window_frame(window: Sequence[Sample]) -> Floats:
    """The mean of a window's frames, less those of the rise and fall, with spikes repaired."""
    loads = sorted(load for _, _, load in window)
    typical = loads[len(loads) * 2 // 3]
    held = [frame for _, frame, load in window if load >= typical - 0.2 * abs(typical)]
    return repaired_mean(np.array(held, dtype=np.float32))


def repaired_mean(frames: Floats) -> Floats:
    """Replaces each spike by its taxel's mean over the other frames, then takes the mean.

    A spike differs from its taxel's median by half that median plus a tenth of the picture's peak.
    """
    middle = np.sort(frames, axis=0)[(len(frames) - 1) // 2]
    size = np.abs(middle)
    sound = np.abs(frames - middle) <= 0.5 * size + 0.1 * size.max()
    return (frames * sound).sum(axis=0) / sound.sum(axis=0, dtype=np.float32)


def grasp_frame(
    frames: Floats, times: Floats, settle_s: float = SETTLE_S, touch_kpa: float | None = None
) -> Floats:
    """The frame that the daemon would classify, from a stored touch with its rest level taken off.

    Leading frames with no taxel at `touch_kpa` are not part of the touch. Give 0 for a recording,
    which starts where the daemon started it, and None where the units are unknown.
    """
    flat = frames.reshape(len(frames), -1)
    loads = flat.sum(axis=1, dtype=np.float64)
    begun = loads >= RELATIVE_START * loads.max() if touch_kpa is None else flat.max(axis=1) >= touch_kpa
    start = int(begun.argmax())
    return settled_frame(
        zip(times[start:].tolist(), frames[start:], loads[start:].tolist(), strict=True), settle_s
    )


def settled_frame(samples: Iterable[Sample], settle_s: float) -> Floats:
    """Takes no more of `samples` than it needs."""
    grasp = Grasp(settle_s)
    for sample in samples:
        if grasp.add(*sample) is Progress.SETTLED:
            return window_frame(grasp.ripe)
    return window_frame(grasp.strongest())
