"""Gets a tool the board's port, borrowing it from the daemon if that has it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from tactiled.api import requests
from tactiled.api.client import Client
from tactiled.api.messages import Status
from tactiled.errors import ControlError
from tactiled.link.boards import find_flashed
from tactiled.sensor.settings import Sensor

#: A daemon greets a new subscriber at once.
GREETING_S = 0.6
#: If the tool is killed, the daemon takes the port back after this.
LOAN_S = 6.0


class Loan(NamedTuple):
    port: str
    #: The daemon's settings, if it lent the port.
    sensor: Sensor | None


@contextmanager
def borrowed(port: str | None, connect: str) -> Iterator[Loan]:
    holder = _holder(port, connect)
    if holder is None:
        yield Loan(port or find_flashed(), None)
        return
    with Client(connect, sensor=holder.sensor, control=holder.control, topics=()) as client:
        settings, returned = client.setup().settings, threading.Event()
        borrow = requests.Borrow(sensor=holder.sensor, seconds=LOAN_S)
        client.request(borrow)

        def renew() -> None:
            while not returned.wait(LOAN_S / 4):
                with suppress(ControlError):
                    client.request(borrow)

        renewal = threading.Thread(target=renew, daemon=True)
        renewal.start()
        try:
            yield Loan(holder.port, settings)
        finally:
            returned.set()
            renewal.join()
            with suppress(ControlError):
                client.request(requests.GiveBack(sensor=holder.sensor))


def _holder(port: str | None, connect: str) -> Status | None:
    with Client(connect, topics=["status"]) as client:
        first = client.receive(GREETING_S)
        if not isinstance(first, Status):
            return None
        statuses = {first.sensor: first}
        while isinstance(status := client.receive(0.1), Status) and status.sensor not in statuses:
            statuses[status.sensor] = status
    held = [status for status in statuses.values() if status.port]
    if port:
        return next(
            (status for status in held if os.path.realpath(status.port) == os.path.realpath(port)), None
        )
    if len(held) > 1:
        raise ControlError(
            "the daemon has several boards; name one with --port: "
            f"{', '.join(status.port for status in held)}."
        )
    return held[0] if held else None
