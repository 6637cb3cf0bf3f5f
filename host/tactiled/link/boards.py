"""Lists serial ports and remembers the flashed board, without opening any: that would reset it."""

import os
from pathlib import Path

import msgspec
import platformdirs
from serial.tools import list_ports

from tactiled.errors import LinkError

VERSION = 1


class Board(msgspec.Struct, frozen=True):
    device: str
    description: str = ""
    vendor: int | None = None
    product: int | None = None
    serial_number: str | None = None
    #: The USB socket, which is all that tells one CH340 from another.
    location: str | None = None
    version: int = VERSION

    def is_same(self, other: "Board") -> bool:
        mark = "serial_number" if self.serial_number else "location"
        return all(getattr(self, key) == getattr(other, key) for key in ("vendor", "product", mark))


def candidates() -> list[Board]:
    return [
        Board(port.device, port.description, port.vid, port.pid, port.serial_number, port.location)
        for port in sorted(list_ports.comports())
        if port.vid is not None
    ]


def identify(device: str) -> Board:
    real = os.path.realpath(device)
    return next(
        (board for board in candidates() if board.device == real), Board(str(Path(device).absolute()))
    )


def remember(device: str) -> None:
    _memory().parent.mkdir(parents=True, exist_ok=True)
    _memory().write_bytes(msgspec.json.encode(identify(device)))


def find_flashed() -> str:
    """The port of the board that `tactile flash` last wrote; else an error that lists the candidates."""
    present = candidates()
    try:
        flashed = msgspec.json.decode(_memory().read_bytes(), type=Board)
    except (OSError, msgspec.DecodeError):
        pass
    else:
        # A /dev/pts number is soon someone's terminal, so only a name of the user's own is trusted.
        if (
            flashed.vendor is None
            and not flashed.device.startswith("/dev/pts/")
            and Path(flashed.device).exists()
        ):
            return flashed.device
        for board in present:
            if flashed.is_same(board):
                return board.device
    listed = ", ".join(f"{board.device} ({board.description})" for board in present)
    if listed:
        raise LinkError(
            f"name a port with --port; none was opened, as that resets its board. Candidates: {listed}."
        )
    raise LinkError(
        "no USB serial port was found. Plug the board in and name it with --port, or try `tactile demo`."
    )


def _memory() -> Path:
    return platformdirs.user_config_path("tactiled") / "board.json"
