"""Feeds a real daemon ready-made frames through ptys, so that the emulator's own work is not timed."""

import os
import select
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zmq

from tactiled.api.client import Client
from tactiled.api.messages import Status
from tactiled.emulator import objects
from tactiled.emulator.board import EmulatedBoard
from tactiled.emulator.device import Adc
from tactiled.emulator.loopback import Loopback
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint, start_daemon
from tactiled.emulator.stand import Stand
from tactiled.resources import bundled
from tactiled.sensor.settings import Sensor
from tactiled.wire import slip
from tactiled.wire.frames import encode_frame
from tactiled.wire.packets import FrameHead

MODEL = bundled("models/palm-svm.onnx")
#: Where a frame's counter and time end.
STAMP_BYTES = 7


def frame_bodies(touches: int) -> list[bytes]:
    """What the board sends for simulated objects, each held 0.7 s at 400 frames/s; or for nothing."""
    sensor, rng = Sensor(max_baud=500_000), np.random.default_rng(7)
    loop = Loopback(Stand(sensor)).settle()
    frames = [] if touches else loop.run(4)
    for name in objects.names(sensor.shape)[:touches]:
        loop.stand.hand.hold(objects.press(name, sensor.shape, rng))
        frames += loop.run(1)[:280]
        loop.stand.hand.hold(np.zeros(sensor.shape))
        frames += loop.run(0.9)[-20:]
    return [encode_frame(*frame.stamped.scan[:5])[STAMP_BYTES:] for frame in frames]


class Feeder:
    """Takes over from an emulated board once that has made the handshake."""

    def __init__(self, board: PtyBoard, device: EmulatedBoard) -> None:
        with board.lock:
            board.hung = True
        self.fd, self._seq, self._time_us = board.fd, device.seq, round(board.stand.time * 1e6)

    def next_packet(self, body: bytes, period_s: float) -> bytes:
        self._seq, self._time_us = self._seq + 1, self._time_us + round(period_s * 1e6)
        head = FrameHead.LAYOUT.pack(FrameHead.ID, self._seq % 2**16, self._time_us % 2**32, 0, 0, 0)
        return slip.wrap(head[:STAMP_BYTES] + body)

    def write(self, packet: bytes) -> None:
        while packet:
            try:
                packet = packet[os.write(self.fd, packet) :]
            except BlockingIOError:
                select.select([], [self.fd], [])


class Fed(NamedTuple):
    daemon: subprocess.Popen[bytes]
    socket: "zmq.Socket[bytes]"
    feeders: list[Feeder]


@contextmanager
def fed_daemon(topic: str, sensors: int = 1) -> Iterator[Fed]:
    with ExitStack() as stack:
        config, endpoint = Path(stack.enter_context(tempfile.TemporaryDirectory()), "c.toml"), free_endpoint()
        devices = [EmulatedBoard(Sensor(), Adc()) for _ in range(sensors)]
        boards = [stack.enter_context(PtyBoard(Stand(Sensor(), device))) for device in devices]
        table = '[sensors.s{}]\nport = "{}"\nmodel = "{}"\nmax_baud = 500000\n'
        config.write_text(
            "".join(table.format(index, board.port, MODEL) for index, board in enumerate(boards))
        )
        daemon = start_daemon(
            "--config", config, "--publish", endpoint, log=stack.enter_context(tempfile.TemporaryFile())
        )
        stack.callback(daemon.wait)
        stack.callback(daemon.terminate)
        with Client(endpoint, topics=["status"]) as client:
            client.wait_for(Status, 30)
            while not all(status.connected for status in client.statuses()):
                time.sleep(0.05)
        socket = stack.enter_context(subscribed(endpoint, topic))
        time.sleep(1)
        feeders = [Feeder(board, device) for board, device in zip(boards, devices, strict=True)]
        while socket.poll(50):
            socket.recv()
        yield Fed(daemon, socket, feeders)


def subscribed(endpoint: str, topic: str) -> "zmq.Socket[bytes]":
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
    socket.linger, socket.rcvhwm = 0, 0
    socket.connect(endpoint)
    socket.subscribe(topic)
    return socket


def paced(period_s: float, count: int) -> Iterator[int]:
    began = time.perf_counter()
    for index in range(count):
        time.sleep(max(began + index * period_s - time.perf_counter(), 0))
        yield index
