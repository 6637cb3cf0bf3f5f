"""Unwraps the board's frame counter and clock, and tells new frames from replayed ones."""

import math

SEQ_WRAP = 1 << 16
TIME_WRAP = 1 << 32
#: A board that was last heard longer ago than this by its own clock is taken to have reset.
LONGEST_GAP_US = 600_000_000
#: How far a board's clock may seem to run ahead of the host's: by drift, and by a late packet before.
FASTEST_US_PER_S = 1_020_000
SLACK_US = 250_000


class Sequence:
    def __init__(self) -> None:
        self.seq = self.time_us = -1
        self.trust_next()

    def trust_next(self) -> None:
        self._known_us, self._known_at = 0, -math.inf

    def note_clock(self, time_us: int, host_time: float) -> None:
        """What the board's clock read at a time of the host's."""
        self._known_us, self._known_at = time_us, host_time

    def advance(self, seq: int, time_us: int, now: float) -> int | None:
        """How many frames were lost before this one; None if it is old."""
        # A frame from before a reset can bear a time that is still to come, so both ways are checked.
        if (time_us - self._known_us) % TIME_WRAP > (now - self._known_at) * FASTEST_US_PER_S + SLACK_US:
            return None
        if self.seq < 0:
            self.seq, self.time_us = seq, time_us
            return 0
        elapsed_us, step = (time_us - self.time_us) % TIME_WRAP, (seq - self.seq) % SEQ_WRAP
        if not (0 < elapsed_us < LONGEST_GAP_US and step):
            return None
        self.seq += step
        self.time_us += elapsed_us
        return step - 1

    def continues_at(self, time_us: int) -> bool:
        return self.seq >= 0 and (time_us - self.time_us) % TIME_WRAP < LONGEST_GAP_US
