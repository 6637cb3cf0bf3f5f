"""The demo: an emulated board, the real daemon and a shipped model."""

import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from rich.live import Live

from tactiled.api.client import Client
from tactiled.api.messages import Frame, Result, Status
from tactiled.cli.heatmap import describe, draw
from tactiled.emulator import objects
from tactiled.emulator.hand import Hand, press, press_objects
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint, start_daemon
from tactiled.emulator.stand import Stand
from tactiled.errors import ControlError
from tactiled.resources import bundled
from tactiled.sensor.settings import load_sensor

HOLD_S = 0.8


@contextmanager
def running(model: str, seed: int) -> Iterator[tuple[Hand, str]]:
    """Yields once frames flow."""
    # So that the daemon is stopped with us.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit())
    preset, endpoint = model.partition("-")[0], free_endpoint()
    with PtyBoard(Stand(load_sensor(preset), seed=seed)) as board, tempfile.TemporaryFile() as log:
        arguments = ("--port", board.port, "--sensor", preset, "--publish", endpoint)
        daemon = start_daemon(*arguments, "--model", bundled(f"models/{model}.onnx"), log=log)
        try:
            with Client(endpoint, topics=["frame"]) as client:
                while not client.receive(0.2):
                    if daemon.poll() is not None:
                        log.seek(0)
                        raise ControlError(f"the daemon did not start: {log.read().decode().strip()}")
            with suppress(KeyboardInterrupt):
                yield board.stand.hand, endpoint
        finally:
            daemon.terminate()
            daemon.wait()


def show_touches(hand: Hand, endpoint: str, touches: int, seed: int) -> None:
    print(
        f"A simulated sensor and simulated objects, read by the real daemon, which publishes on {endpoint}",
        flush=True,
    )
    pressed: list[str] = []
    hand.on_label = pressed.append
    right = shown = 0
    with (
        Client(endpoint, topics=["result", "status"]) as client,
        Live(auto_refresh=False, transient=True) as live,
    ):
        client.wait_for(Status)
        hand.play(press_objects(hand.shape, seed, HOLD_S))
        while not touches or shown < touches:
            if isinstance(result := client.receive(0.05), Result) and result.final:
                shown, right = shown + 1, right + (result.label == pressed[-1])
                line = f"pressed {pressed[-1]:<20} recognised {describe(result)}"
                live.console.print(line, markup=False, highlight=False, soft_wrap=True)
            if (status := client.latest(Status)).age_s > 10:
                raise ControlError("the daemon has stopped.")
            live.update(draw(client.latest(Frame), status, 300, []), refresh=True)
    print(f"{right} of {shown} right. To teach it yourself, in a browser: tactile demo --studio")


def open_studio(hand: Hand, endpoint: str, folder: Path, http_port: int, seed: int) -> None:
    from tactiled.studio.actions import Simulator
    from tactiled.studio.server import serve

    rng = np.random.default_rng(seed)

    def press_object(name: str) -> None:
        hand.play(press(objects.press(name, hand.shape, rng), HOLD_S))

    serve(endpoint, folder, http_port, Simulator(objects.names(hand.shape), press_object))
