"""Unwraps the board's frame counter and clock, and tells new frames from replayed ones."""

SEQ_WRAP = 1 << 16
TIME_WRAP = 1 << 32
#: The clock wraps after 71 minutes, so a frame from long ago can look like one from the future.
LONGEST_GAP_US = 600_000_000


class Sequence:
    def __init__(self) -> None:
        self.seq = self.time_us = -1

    def advance(self, seq: int, time_us: int) -> int | None:
        """How many frames were lost before this one; None if it is old."""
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
