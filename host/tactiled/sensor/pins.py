"""Names of the Mega's pins, as people write them."""

import re
from typing import NamedTuple

FIRST_ANALOG = 54
PIN_COUNT = 70
UART_PINS = (0, 1)
#: Shift register outputs are numbered after the pins, so that one number names any line.
FIRST_OUTPUT = 100

_BANKS = {"D": (0, PIN_COUNT), "A": (FIRST_ANALOG, 16), "Q": (FIRST_OUTPUT, 32)}
_RANGE = re.compile(r"([DAQ]?)(\d{1,3})(?:-([DAQ]?)(\d{1,3}))?(?::(\d{1,2})(?:-(\d{1,2}))?)?")


class Line(NamedTuple):
    pin: int
    #: The multiplexer channel, for a column behind one.
    address: int | None = None

    def __str__(self) -> str:
        bank = "Q" if self.pin >= FIRST_OUTPUT else "A" if self.pin >= FIRST_ANALOG else "D"
        channel = "" if self.address is None else f":{self.address}"
        return f"{bank}{self.pin - _BANKS[bank][0]}{channel}"


def span(first: int, last: int) -> range:
    """Both ends included, in either direction."""
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def parse_lines(key: str, written: str | int | tuple[str | int, ...]) -> list[Line]:
    """Reads "D22-D29, D37-D30", "Q0-Q31" or "A0:4-15"; `key` is the setting, for the message."""
    text = ",".join(map(str, written)) if isinstance(written, tuple) else str(written)
    lines = []
    for part in re.sub(r"\s*([-:])\s*", r"\1", text.upper()).replace(",", " ").split():
        match = _RANGE.fullmatch(part)
        if not match or (match[3] and match[3] != (match[1] or "D")):
            raise ValueError(f"{key}: {part!r} is not a pin or a range such as D22-D37, A0-A15 or A0:0-15")
        base, size = _BANKS[match[1] or "D"]
        numbers = span(int(match[2]), int(match[4] or match[2]))
        if max(numbers) >= size:
            raise ValueError(f"{key}: the Mega has no pin {match[1] or 'D'}{max(numbers)}")
        addresses = span(int(match[5]), int(match[6] or match[5])) if match[5] else [None]
        lines += [Line(base + number, address) for number in numbers for address in addresses]
    return lines
