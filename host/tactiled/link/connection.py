"""Keeps a port open under a stream: opens it when it appears, and again when it stalls."""

from tactiled.errors import LinkError
from tactiled.link.boards import find_flashed
from tactiled.link.port import Port
from tactiled.link.session import Down, Session

RETRY_S = 0.2
#: Outlasts the bootloader. It doubles while nothing answers, since each opening resets the board.
STALL_S = 4.0
LONGEST_STALL_S = 120.0
NO_HELLO = "no hello from the board. Is it this one, and is it flashed? Run `tactile flash --port {}`."


class Connection:
    def __init__(self, path: str | None, session: Session) -> None:
        """With no `path`, it looks for the board that was last flashed."""
        self._wanted, self._session = path, session
        self.path = path or ""
        self.port: Port | None = None
        self._trouble: str | None = None
        self._closed_until = 0.0
        self._stall_s = STALL_S

    @property
    def problem(self) -> str | None:
        if self._session.streaming:
            return None
        return (self.port and self._session.refusal) or self._trouble

    def open(self, now: float) -> None:
        self.path = self._wanted or find_flashed()
        self.port = Port(self.path)
        self._session.opened(now)

    def close(self, why: str, until: float) -> Down:
        if self.port:
            self.port.close()
        self.port, self._trouble, self._closed_until = None, why, until
        self._session.opened(until)
        return Down(why)

    def lose(self, error: LinkError, now: float) -> Down:
        return self.close(str(error), now + RETRY_S)

    def tick(self, now: float) -> Down | None:
        session = self._session
        try:
            if self.port is None:
                if now >= self._closed_until:
                    self.open(now)
                return None
            if session.streaming:
                self._stall_s, self._trouble = STALL_S, None
            if down := session.check_silence(now):
                self._trouble = down.why
                self.port.serve(session)
                return down
        except LinkError as error:
            return self.lose(error, now)
        if now - session.heard_at > self._stall_s:
            self._stall_s = min(2 * self._stall_s, LONGEST_STALL_S)
            return self.close(NO_HELLO.format(self.path), now)
        return None
