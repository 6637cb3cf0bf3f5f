"""The daemon's one loop: waits on every port and socket, and runs whichever is ready."""

import contextlib
import logging
import os
import select
import signal
import time
from collections.abc import Callable

from tactiled.daemon import systemd
from tactiled.daemon.config import Config, Flags, StationConfig, load_config
from tactiled.daemon.recogniser import Served, load_served
from tactiled.daemon.sockets import Switchboard
from tactiled.daemon.station import Station
from tactiled.daemon.worker import Worker
from tactiled.errors import SettingsError
from tactiled.link.port import Port

log = logging.getLogger("tactiled")
TICK_S = 0.1
Plan = tuple[Config, list[Served | None]]


class Daemon:
    def __init__(self, flags: Flags) -> None:
        self._flags = flags
        self._stations: dict[str, Station] = {}
        self._switchboard = Switchboard(self._stations)
        self._woken, self._waker = os.pipe()
        os.set_blocking(self._waker, False)
        self._reloader = Worker(self._wake)
        self._stopping = self._reload_asked = False

    def run(self, wait_for_ports: bool) -> None:
        """Until SIGTERM or SIGINT. Unless `wait_for_ports`, a port that cannot be opened is an error."""
        signal.set_wakeup_fd(self._waker)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._on_signal)
        plan = self._plan()
        self._sockets = plan[0].sockets
        try:
            self._switchboard.open(self._sockets)
            self._apply(plan)
            for station in () if wait_for_ports else self._stations.values():
                station.connection.open(time.monotonic())
            systemd.notify("READY=1")
            log.info("publishing on %s", self._sockets.publish)
            self._loop()
            systemd.notify("STOPPING=1")
            for name in list(self._stations):
                self._retire(name)
        finally:
            self._switchboard.close()

    def _loop(self) -> None:
        watchdog_s = systemd.watchdog_interval_s()
        tick_due = watchdog_due = 0.0
        ports: list[Port | None] | None = None
        while not self._stopping:
            if ports != (present := [station.connection.port for station in self._stations.values()]):
                ports = present
                poller, handlers = self._watch()
            # Taken before reading, so that a stall of our own is never judged the board's silence.
            now = time.monotonic()
            for fd, _ in poller.poll(max(tick_due - now, 0) * 1000):
                handlers[fd]()
            if now >= tick_due:
                tick_due = now + TICK_S
                self._switchboard.serve()
                for station in self._stations.values():
                    station.tick(now)
                if watchdog_s and now >= watchdog_due:
                    watchdog_due = now + watchdog_s
                    systemd.notify("WATCHDOG=1")

    def _watch(self) -> tuple["select.poll", dict[int, Callable[[], None]]]:
        handlers = dict.fromkeys(self._switchboard.descriptors(), self._switchboard.serve)
        handlers[self._woken] = self._on_wake
        for station in self._stations.values():
            if station.connection.port:
                handlers[station.connection.port.fd] = station.on_readable
        poller = select.poll()
        for fd in handlers:
            poller.register(fd, select.POLLIN)
        return poller, handlers

    def _plan(self) -> Plan:
        """Everything that can fail for a bad file, done before anything running is touched."""
        config = load_config(self._flags)
        return config, [
            load_served(attachment.model, sensor, attachment.scale) if attachment.model else None
            for sensor, attachment in config.stations
        ]

    def _apply(self, plan: Plan) -> None:
        config, models = plan
        wanted = {station.sensor.name: station for station in config.stations}
        for name, station in list(self._stations.items()):
            if name not in wanted or _hardware(wanted[name]) != _hardware(station.config):
                self._retire(name)
        for (name, settings), served in zip(wanted.items(), models, strict=True):
            if name in self._stations:
                self._stations[name].recogniser.use(served)
            else:
                board = self._switchboard
                self._stations[name] = Station(
                    settings, served, board.publisher, Worker(self._wake), board.control
                )

    def _retire(self, name: str) -> None:
        station = self._stations.pop(name)
        station.let_go("stopping.", 0)
        station.recogniser.worker.close()

    def _on_wake(self) -> None:
        os.read(self._woken, 4096)
        for station in self._stations.values():
            station.recogniser.worker.collect()
        self._reloader.collect()
        self._switchboard.serve()
        if self._reload_asked:
            self._reload_asked = False
            systemd.notify(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")
            self._reloader.submit(self._plan, self._reloaded, self._not_reloaded)

    def _reloaded(self, plan: Plan) -> None:
        if plan[0].sockets != self._sockets:
            self._not_reloaded(SettingsError("publish, control and remote only change at a restart."))
            return
        self._apply(plan)
        log.info("reloaded")
        systemd.notify("READY=1")

    def _not_reloaded(self, error: Exception) -> None:
        log.error("not reloaded, so running as before: %s", error)
        systemd.notify("READY=1")

    def _on_signal(self, number: int, _: object) -> None:
        if number == signal.SIGHUP:
            self._reload_asked = True
        else:
            self._stopping = True

    def _wake(self) -> None:
        with contextlib.suppress(BlockingIOError):
            os.write(self._waker, b"\0")


def _hardware(config: StationConfig) -> object:
    return config.sensor, config.attachment.port
