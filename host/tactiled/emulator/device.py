"""What the emulated board and the simulated chip have in common."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tactiled.emulator.circuit import Response


@dataclass(frozen=True)
class Adc:
    noise_counts: float = 1.0
    offset_counts: float = 0.0


class Burst(NamedTuple):
    """Bytes that left back to back; the last was out at `time`."""

    time: float
    baud: int
    data: bytes


class Device(Protocol):
    def connect(self, response: Response) -> None: ...

    def receive(self, data: bytes, baud: int) -> None: ...

    def run_until(self, time: float) -> list[Burst]: ...

    def reset(self) -> None: ...

    def driven_pins(self) -> set[int]: ...


def agree(baud: int, other: int) -> bool:
    """A UART tolerates a few percent; the bootloader's 115,200 is really 117,647."""
    return abs(baud - other) <= 0.04 * baud
