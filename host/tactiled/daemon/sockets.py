"""Opens the daemon's ZeroMQ sockets, and says what to do when each is readable."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import zmq

from tactiled.api.binding import Binder, absolute, default_control, is_local
from tactiled.api.endpoints import remote_control
from tactiled.api.keys import AllowList
from tactiled.api.publisher import Publisher
from tactiled.daemon.config import Sockets
from tactiled.daemon.control import MAX_REQUEST_BYTES, serve_request
from tactiled.daemon.station import Station
from tactiled.errors import SettingsError

log = logging.getLogger("tactiled")
#: So that a flood of requests cannot stop the frames.
MOST_AT_ONCE = 64


class Switchboard:
    def __init__(self, stations: dict[str, Station]) -> None:
        self.publisher = Publisher()
        self._handlers: dict[zmq.Socket[bytes], Callable[[], None]] = {}
        self.control = ""
        self._stations = stations
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self._binder = Binder()

    def open(self, settings: Sockets) -> None:
        publish = absolute(settings.publish)
        self.control = absolute(settings.control or default_control(publish))
        if not is_local(self.control):
            raise SettingsError(
                f"control at {self.control!r} must be ipc://PATH or tcp://127.0.0.1:PORT. "
                "For other machines, use `tactile service remote`."
            )
        self._listen(publish, self.control)
        if not is_local(publish):
            log.warning(
                "anyone who can reach %s can read the sensor; `tactile service remote` adds keys", publish
            )
        if remote := settings.remote:
            allowed, zap = AllowList(Path(remote.keys)), self._context.socket(zmq.REP)
            zap.bind("inproc://zeromq.zap.01")
            self._handlers[zap] = partial(allowed.answer, zap)
            self._listen(remote.listen, remote_control(remote.listen), allowed)

    def descriptors(self) -> list[int]:
        return [socket.fileno() for socket in self._handlers]

    def serve(self) -> None:
        """Handles all that is waiting.

        A descriptor only signals a change, and a send can swallow the signal, so call this now and then too.
        """
        for socket, handler in self._handlers.items():
            for _ in range(MOST_AT_ONCE):
                if not socket.poll(0):
                    break
                handler()

    def close(self) -> None:
        self._context.destroy(linger=200)
        self._binder.release()

    def _listen(self, publish: str, control: str, allowed: AllowList | None = None) -> None:
        outlet, desk = self._context.socket(zmq.XPUB), self._context.socket(zmq.ROUTER)
        self._handlers |= {
            outlet: partial(self._greet, outlet),
            desk: partial(serve_request, desk, self._stations),
        }
        self.publisher.add(outlet)
        desk.maxmsgsize = MAX_REQUEST_BYTES
        for socket, endpoint in ((outlet, publish), (desk, control)):
            if allowed:
                allowed.secure_server(socket)
            self._binder.bind(socket, endpoint)

    def _greet(self, outlet: "zmq.Socket[bytes]") -> None:
        if self.publisher.note_subscription(outlet):
            for station in self._stations.values():
                station.announce()
