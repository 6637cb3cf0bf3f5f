"""Opens the serial port that the user named, and says why when it cannot."""

import errno
import os
import termios
from pathlib import Path

import serial

from tactiled.errors import LinkError
from tactiled.link.session import Session
from tactiled.wire.packets import OPENING_BAUD

READ_BYTES = 8192


class Port:
    def __init__(self, path: str) -> None:
        self.path = path
        try:
            self._serial = serial.Serial(path, OPENING_BAUD, timeout=0, exclusive=True)
        except (OSError, ValueError, termios.error) as error:
            raise LinkError(_explain(path, getattr(error, "errno", None))) from None
        self.fd: int = self._serial.fileno()
        self._baud = OPENING_BAUD

    def read(self) -> bytes:
        """Call when the descriptor is ready."""
        try:
            if data := os.read(self.fd, READ_BYTES):
                return data
        except BlockingIOError:
            return b""
        except OSError:
            pass
        raise self._gone()

    def serve(self, session: Session) -> None:
        """Takes on the session's speed, and sends what it has to say."""
        try:
            if session.baud != self._baud:
                self._serial.baudrate = self._baud = session.baud
            if outgoing := session.take_outgoing():
                os.write(self.fd, outgoing)
        except BlockingIOError:
            pass  # The session repeats what is not acknowledged.
        except (OSError, ValueError, termios.error):
            raise self._gone() from None

    def close(self) -> None:
        self._serial.close()

    def _gone(self) -> LinkError:
        return LinkError(f"{self.path}: the board was unplugged, or another program took its data.")


def _explain(path: str, code: int | None) -> str:
    if code == errno.ENOENT:
        cure = " brltty is running, and takes CH340 boards: remove it." if is_running("brltty") else ""
        return f"{path}: no such port. Plug the board in; `tactile doctor` lists the ports.{cure}"
    if code == errno.EACCES:
        return f"{path}: permission denied. Add yourself to the dialout group, then log in again."
    if code in (errno.EBUSY, errno.EAGAIN):
        modem = " ModemManager may be probing it; `tactile service install` stops that." * is_running(
            "ModemManager"
        )
        return f"{path}: busy. Stop the other tactiled or serial monitor that has it open.{modem}"
    return f"{path}: not a serial port. `tactile doctor` lists the ports."


def is_running(program: str, processes: Path = Path("/proc")) -> bool:
    for name in processes.glob("[0-9]*/comm"):
        try:
            if name.read_bytes().strip() == program.encode():
                return True
        except OSError:
            continue
    return False
