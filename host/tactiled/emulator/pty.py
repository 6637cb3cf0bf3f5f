"""Puts a stand behind a pseudo-terminal, in real time, so that any program can open it as a port."""

import contextlib
import os
import termios
import threading
import time
import tty
from pathlib import Path
from typing import Self

from tactiled.emulator.stand import Stand
from tactiled.errors import LinkError

STEP_S = 0.002
#: On a busy computer the simulation slows down rather than rushing to catch up.
MOST_BEHIND_S = 0.05
_BAUDS = {getattr(termios, f"B{baud}", baud): baud for baud in (115_200, 500_000, 1_000_000, 2_000_000)}


class PtyBoard:
    """Runs in a thread while it is entered. With `link`, the port has that name across replugs."""

    def __init__(self, stand: Stand, link: Path | None = None) -> None:
        self.stand, self._link = stand, link
        #: Hold it to change the stand from another thread.
        self.lock = threading.RLock()
        self._ends: tuple[int, int] | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        #: A hung board keeps its port but says nothing.
        self.hung = False
        self.plug()

    def plug(self) -> None:
        if self._link and self._link.exists():
            raise LinkError(f"{self._link} exists. Choose another name for the port.")
        with self.lock:
            # Our own handle on the far end keeps the terminal alive between the programs that open it.
            near, far = self._ends = os.openpty()
            self.fd = near
            tty.setraw(far)
            os.set_blocking(near, False)
            self.port = str(self._link or os.ttyname(far))
            if self._link:
                self._link.unlink(missing_ok=True)
                self._link.symlink_to(os.ttyname(far))

    def unplug(self) -> None:
        with self.lock:
            if self._link and self._ends:
                self._link.unlink(missing_ok=True)
            for end in self._ends or ():
                os.close(end)
            self._ends = None
            self.stand.device.reset()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        self.unplug()

    def _run(self) -> None:
        due = time.monotonic()
        while not self._stopping.is_set():
            with self.lock:
                if self._ends and not self.hung:
                    self._step(*self._ends)
            now = time.monotonic()
            due = max(due + STEP_S, now - MOST_BEHIND_S)
            time.sleep(max(due - now, 1e-5))

    def _step(self, near: int, far: int) -> None:
        try:
            from_host = os.read(near, 4096)
        except BlockingIOError:
            from_host = b""
        baud = _BAUDS.get(termios.tcgetattr(far)[5], 9600)
        if to_host := self.stand.step(STEP_S, from_host, baud):
            # When nobody reads, bytes are lost, as on a real port.
            with contextlib.suppress(BlockingIOError):
                os.write(near, to_host)
