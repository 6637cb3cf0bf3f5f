"""Presses stored frames onto an emulated sensor, under a real daemon."""

import bisect
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from subprocess import Popen
from typing import Any

import msgspec
import numpy as np
import tomlkit

from tactiled.api.client import Client
from tactiled.api.messages import Contact, Message, Result, Status
from tactiled.data.dataset import Dataset
from tactiled.data.load import Paths
from tactiled.data.readers.recordings import Recomputed
from tactiled.data.sources import find_sources
from tactiled.emulator.board import EmulatedBoard
from tactiled.emulator.device import Adc
from tactiled.emulator.hand import GAP_S, Move, press
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import start_daemon
from tactiled.emulator.stand import Stand
from tactiled.errors import ControlError, DataError
from tactiled.inference import shape_text
from tactiled.sensor.settings import Sensor, load_sensor

START_TIMEOUT_S = 60.0
#: A longer pause between two frames is cut to this.
LONGEST_FRAME_S = 1.0
#: Called once a touch, with the label that it was stored under and the daemon's last word on it.
Report = Callable[[str, Contact | Result], None]


def recorded_sensor(paths: Paths, present: str | None) -> Sensor | None:
    """The settings of the first recording among `paths`, if there is one."""
    with ExitStack() as closing:
        for source in find_sources(paths, closing):
            if source.kind == "recording":
                return Recomputed(source, load_sensor(present) if present else None).sensor
    return None


def replay(
    pieces: Iterable[Dataset], sensor: Sensor, endpoint: str, model: Path | None, report: Report
) -> None:
    # The stored frames carry their own noise.
    stand = Stand(sensor, EmulatedBoard(sensor, Adc(noise_counts=0)))
    begun_at, labels = [0.0], [""]
    label_of: dict[int | None, str] = {}

    def begin(label: str) -> None:
        labels.append(label)
        begun_at.append(time.time())

    def hear(message: Message | None) -> None:
        if isinstance(message, Contact) and message.state == "start":
            label_of[message.touch] = labels[bisect.bisect(begun_at, message.time + GAP_S / 2) - 1]
        elif (isinstance(message, Result) and message.final) or (isinstance(message, Contact) and not model):
            report(label_of.pop(message.touch, ""), message)

    stand.hand.on_label = begin
    batches = _moves(pieces, sensor)
    first = next(batches)  # unsuitable data is refused before anything starts
    with tempfile.TemporaryDirectory() as scratch, PtyBoard(stand) as board, ExitStack() as closing:
        settings = Path(scratch, "sensor.toml")
        settings.write_text(tomlkit.dumps(_without_none(msgspec.to_builtins(sensor))), "utf-8")
        client = closing.enter_context(Client(endpoint, topics=("contact", "result", "status")))
        arguments = ["--port", board.port, "--sensor", settings, "--publish", endpoint]
        daemon = closing.enter_context(start_daemon(*arguments, *(["--model", model] if model else [])))
        closing.callback(daemon.terminate)
        _await_connection(client, daemon, board.port)
        for moves in chain([first], batches):
            while not stand.hand.idle:
                hear(_receive(client, daemon))
            stand.hand.play(moves)
            stand.hand.hold(moves[-1].pressure)  # type: ignore[arg-type]
        while (message := _receive(client, daemon)) or not stand.hand.idle or label_of:
            hear(message)


def _moves(pieces: Iterable[Dataset], sensor: Sensor) -> Iterator[Sequence[Move]]:
    lifted = Move(GAP_S, np.zeros(sensor.shape))
    playing: object = None
    for piece in pieces:
        if piece.units != "kPa":
            raise DataError("the data states no unit of pressure, so it cannot be pressed. Pass --units.")
        if piece.frames.shape[1:] != sensor.shape:
            raise DataError(
                f"the frames are {shape_text(piece.frames.shape[1:])}, but the sensor is "
                f"{shape_text(sensor.shape)}. Describe one of their size with --sensor."
            )
        labels = ["unlabelled"] * len(piece) if piece.labels is None else piece.labels.tolist()
        touches = [None] * len(piece) if piece.touches is None else piece.touches.tolist()
        steps = [] if piece.times is None else np.diff(piece.times).clip(0, LONGEST_FRAME_S).tolist()
        usual_s = float(np.median(steps)) if steps else 0.0
        moves = []
        for row, (frame, *take) in enumerate(zip(piece.frames, labels, touches, strict=True)):
            goes_on = row + 1 < len(piece) and take == [labels[row + 1], touches[row + 1]]
            if piece.times is None or not (goes_on or take == playing):
                moves += [lifted, *press(frame, gap_s=0, label=take[0])]
                continue
            if take != playing:
                moves.append(lifted)
            moves.append(
                Move(steps[row] if goes_on else usual_s, frame, take[0] if take != playing else None)
            )
            playing = take
        yield moves
    yield [lifted, lifted]


def _await_connection(client: Client, daemon: Popen[bytes], port: str) -> None:
    deadline = time.monotonic() + START_TIMEOUT_S
    while not (
        isinstance(status := _receive(client, daemon), Status) and status.connected and status.port == port
    ):
        if time.monotonic() > deadline:
            raise ControlError("the daemon did not connect to the emulated board. Its messages are above.")


def _receive(client: Client, daemon: Popen[bytes]) -> Message | None:
    if daemon.poll() is not None:
        raise ControlError("its daemon stopped, for the reason above.")
    return client.receive(0.005)


def _without_none(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _without_none(item) for key, item in value.items() if item is not None}
    return [_without_none(item) for item in value] if isinstance(value, list | tuple) else value
