"""The USB chip between the Mega's UART and the host."""

from collections import deque

from tactiled.emulator.device import Burst


class CleanBridge:
    """Like a CH340: it keeps up at any speed."""

    def forward(self, bursts: list[Burst], time: float) -> bytes:
        return b"".join([burst.data for burst in bursts])


class Bridge16U2(CleanBridge):
    """A genuine Mega's: a ring that nothing guards, emptied now and then, and not quickly."""

    RING = 128
    FLUSH_AT = 96
    FLUSH_EVERY_S = 0.0041
    BYTE_S = 1 / 92_000

    def __init__(self) -> None:
        self._ring: deque[int] = deque()
        self._flushing = 0
        self._now = self._free_at = self._timer = 0.0

    def forward(self, bursts: list[Burst], time: float) -> bytes:
        out = bytearray()
        for burst in bursts:
            byte_s = 10 / burst.baud
            # A long burst is only handed over once it is complete, so it is played from now.
            self._now = max(self._now, burst.time - len(burst.data) * byte_s)
            for byte in burst.data:
                self._now += byte_s
                self._drain(self._now, out)
                if len(self._ring) == self.RING:
                    self._ring[0] = byte
                else:
                    self._ring.append(byte)
        self._now = max(self._now, time)
        self._drain(self._now, out)
        return bytes(out)

    def _drain(self, time: float, out: bytearray) -> None:
        while self._flushing and self._free_at <= time:
            out.append(self._ring.popleft())
            self._flushing -= 1
            self._free_at += self.BYTE_S
        if not self._flushing and (len(self._ring) > self.FLUSH_AT or time >= self._timer):
            self._flushing = len(self._ring)
            self._free_at = max(self._free_at, time)
            self._timer = time + self.FLUSH_EVERY_S


BRIDGES = {"clean": CleanBridge, "16u2": Bridge16U2}
