"""`tactile record`"""

import math
import signal
import threading
import time
from pathlib import Path
from typing import Annotated

import typer

from tactiled.api.endpoints import PUBLISH
from tactiled.cli.options import Connect, Key, SensorName
from tactiled.errors import DataError


def command(
    label: Annotated[str, typer.Option(help="Name of the object that will be pressed.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Recording folder. Each run adds a session to it.")
    ] = Path("recordings"),
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many touches.")] = None,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long.")] = None,
    connect: Connect = PUBLISH,
    sensor: SensorName = None,
    key: Key = None,
) -> None:
    """Save labelled touches from the running daemon, until Ctrl-C."""
    from tactiled.api.client import Client
    from tactiled.data.recorder import TOPICS, Recorder
    from tactiled.data.recording import checked_label

    recorder = Recorder(output, checked_label(label))
    with Client(connect, sensor=sensor, topics=(), key=key) as asker:
        sensor = asker.status().sensor
    output.mkdir(parents=True, exist_ok=True)
    with Client(connect, sensor=sensor, topics=TOPICS, key=key) as client:
        hint = "Lift what is on the sensor, then press" if recorder.attach(client).touch else "Press"
        # A flag, not an exception, so that a signal cannot land in the middle of a save.
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        print(f"Recording {recorder.label} to {output}. {hint} it and lift it; Ctrl-C ends.", flush=True)
        saved, deadline = 0, time.monotonic() + (math.inf if seconds is None else seconds)

        def stopped() -> bool:
            return stop.is_set() or saved == count or time.monotonic() > deadline

        try:
            for event in recorder.listen(client, stopped):
                if isinstance(event, str):
                    print(event, flush=True)
                else:
                    saved += 1
                    print(
                        f"Saved touch {saved}{f' of {count}' if count else ''}: {event.seconds:.1f} s",
                        flush=True,
                    )
        except OSError as error:
            raise DataError(
                f"{error.filename}: {error.strerror}. {_touches(saved)} saved before it; "
                "make room, or choose another folder with -o."
            ) from None
    print(f"{_touches(saved)} saved in {output}.")


def _touches(count: int) -> str:
    return f"{count} touch{'es' * (count != 1)}"
