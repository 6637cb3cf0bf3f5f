"""Maps the board's clock onto the host's.

A packet can be late but never early, so the map follows the least delayed ones. The Mega's resonator
is only good to 0.5%, so the rate is tracked as well as the offset.
"""

import math

ROUND_S = 0.5
RATE_GAIN = 0.3


class Clock:
    def __init__(self) -> None:
        self._device = self._host = self._last = -math.inf
        self._rate = 1.0
        self._round_ends = self._pulled_back = 0.0
        self._least_delay = math.inf

    def host_time(self, device_time: float, at_latest: float) -> float:
        """`at_latest` is the host's time of arrival, less the known time to scan and send."""
        if self._device == -math.inf:
            self._device, self._host, self._round_ends = device_time, at_latest, at_latest + ROUND_S
        if at_latest >= self._round_ends and self._least_delay < math.inf:
            self._end_round(device_time, at_latest)
        estimate = self._host + (device_time - self._device) * self._rate
        delay = at_latest - estimate
        if delay < 0:
            self._host += delay
            self._pulled_back += delay
            estimate, delay = at_latest, 0.0
        if delay < self._least_delay:
            self._least_delay = delay
        self._last = max(estimate, self._last + 1e-6)
        return self._last

    def _end_round(self, device_time: float, now: float) -> None:
        elapsed = device_time - self._device
        self._host += elapsed * self._rate + self._least_delay
        drift = (self._least_delay + self._pulled_back) / max(elapsed, ROUND_S)
        # Clipped, so that one stall of either side cannot pass for drift.
        self._rate += RATE_GAIN * min(max(drift, -0.01), 0.01)
        self._device, self._round_ends = device_time, now + ROUND_S
        self._least_delay, self._pulled_back = math.inf, 0.0
