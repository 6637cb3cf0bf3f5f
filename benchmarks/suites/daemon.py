"""The daemon's delay, CPU and memory for a 16x16 sensor at 400 frames/s, beside a bare relay."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import tty
from collections.abc import Callable, Iterator

import numpy as np
import psutil
import zmq

from benchmarks.feeding import MODEL, fed_daemon, frame_bodies, paced, subscribed
from benchmarks.measure import Row, median_seconds
from tactiled.emulator.served import free_endpoint, start_daemon

PERIOD_S = 1 / 400
RELAY = """
import os, sys, zmq
socket = zmq.Context().socket(zmq.PUB)
socket.bind(sys.argv[1])
while True:
    socket.send(os.read(0, 4096))
"""


def delays_ms(
    listener: "zmq.Socket[bytes]", packet: Callable[[int], bytes], fd: int, count: int, wait_ms: int
) -> list[float]:
    """From the write of each packet to the message that it causes, if it causes one within `wait_ms`."""
    delays = []
    for index in paced(PERIOD_S, count):
        data = packet(index)
        late = listener.poll(0)
        began = time.perf_counter()
        os.write(fd, data)
        if listener.poll(wait_ms):
            listener.recv()
            # One that outlasted its wait is counted at the least that it can have taken.
            delays.append(1000 * (PERIOD_S if late else time.perf_counter() - began))
    return delays


def relay_delays_ms(bodies: list[bytes]) -> list[float]:
    (near, far), endpoint = os.openpty(), free_endpoint()
    tty.setraw(far)
    with (
        subprocess.Popen([sys.executable, "-c", RELAY, endpoint], stdin=far) as relay,
        subscribed(endpoint, "") as listener,
    ):
        time.sleep(1.5)
        delays = delays_ms(listener, bodies.__getitem__, near, len(bodies), 1000)
        relay.kill()
    return delays


def daemon_delays_ms(
    topic: str, bodies: list[bytes], period_s: float = PERIOD_S
) -> tuple[list[float], float]:
    """And the daemon's share of a core meanwhile, in percent."""
    with fed_daemon(topic) as (daemon, listener, (feeder,)):
        process = psutil.Process(daemon.pid)
        process.cpu_percent()

        def packet(index: int) -> bytes:
            if period_s > PERIOD_S:
                time.sleep(period_s)
            return feeder.next_packet(bodies[index], period_s)

        return delays_ms(
            listener, packet, feeder.fd, len(bodies), 1000 if topic == "frame " else 2
        ), process.cpu_percent()


def many_sensors(sensors: int, bodies: list[bytes]) -> tuple[int, float, float]:
    """Frames that did not arrive, the rate kept up, and the daemon's CPU."""
    with fed_daemon("frame ", sensors) as (daemon, listener, feeders):
        process, received, began = psutil.Process(daemon.pid), 0, time.perf_counter()
        process.cpu_percent()
        for index in paced(PERIOD_S, len(bodies)):
            for offset, feeder in enumerate(feeders):
                feeder.write(feeder.next_packet(bodies[index - 37 * offset], PERIOD_S))
            while listener.poll(0):
                received += bool(listener.recv())
        rate, cpu = len(bodies) / (time.perf_counter() - began), process.cpu_percent()
        while listener.poll(100):
            received += bool(listener.recv())
    return sensors * len(bodies) - received, rate, cpu


def memory_mb(bodies: list[bytes], frames: int) -> list[float]:
    """After a warm-up, and after that many more frames."""
    sizes = []
    with fed_daemon("frame ") as (daemon, listener, (feeder,)):
        for count in (50_000, frames):
            for start in range(0, count, 100):
                feeder.write(
                    b"".join(
                        feeder.next_packet(bodies[index % len(bodies)], PERIOD_S)
                        for index in range(start, start + 100)
                    )
                )
                for _ in range(100):
                    listener.recv()
            sizes.append(psutil.Process(daemon.pid).memory_info().rss / 1e6)
    return sizes


def start_to_ready() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager,
        tempfile.TemporaryFile() as log,
    ):
        manager.bind(f"{folder}/notify")
        variables = os.environ | {"NOTIFY_SOCKET": f"{folder}/notify"}
        daemon = start_daemon(
            "--port",
            f"{folder}/absent",
            "--model",
            MODEL,
            "--publish",
            free_endpoint(),
            log=log,
            env=variables,
        )
        manager.recv(64)
        daemon.kill()
        daemon.wait()


def run() -> Iterator[Row]:
    bodies = frame_bodies(touches=20)
    relay, relay_p99 = np.percentile(relay_delays_ms(bodies), [50, 99])
    delays, cpu = daemon_delays_ms("frame ", bodies)
    median, p99 = np.percentile(delays, [50, 99])
    yield Row(
        "Last byte in to `frame`, median", median, "ms", "timed", f"relay {relay:.3f}", at_most=2.5 * relay
    )
    yield Row("The same, p99", p99, "ms", "timed", f"relay {relay_p99:.3f}", at_most=2)
    # Each touch has a provisional result and then its final one.
    results = daemon_delays_ms("result ", bodies)[0]
    result, provisional = float(np.median(results[1::2])), float(np.median(results[::2]))
    yield Row(
        "Deciding frame in to a provisional `result`, median",
        provisional,
        "ms",
        "timed",
        f"relay {relay:.3f}",
        at_most=4 * relay,
    )
    yield Row(
        "Deciding frame in to the final `result`, median",
        result,
        "ms",
        "timed",
        f"relay {relay:.3f}",
        at_most=4 * relay,
    )
    yield Row("CPU, one sensor with a model and a subscriber", cpu, "% of a core", "timed", at_most=15)
    idle_cpu = daemon_delays_ms("frame ", frame_bodies(touches=0) * 3, period_s=0.04)[1]
    yield Row("CPU, untouched", idle_cpu, "% of a core", "timed", at_most=3)
    lost, rate, cpu = many_sensors(8, bodies)
    yield Row(
        f"Frames lost by 8 sensors at {rate:.0f} frames/s each ({cpu:.0f}% of a core)",
        lost,
        f"of {8 * len(bodies):,}",
        "timed",
        at_most=0,
    )
    before, after = memory_mb(bodies, 1_000_000)
    yield Row("Memory", after, "MB", "timed", at_most=150)
    yield Row("Growth over a million frames", after - before, "MB", "timed")
    yield Row("Start to ready, with a model", median_seconds(start_to_ready), "s", "timed", at_most=1)
