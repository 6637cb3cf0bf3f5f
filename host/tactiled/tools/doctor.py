"""Examines a board from the port inwards, and says what is wrong and what cures it."""

import itertools
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from tactiled.errors import LinkError
from tactiled.link import wiring
from tactiled.link.port import is_running
from tactiled.sensor.pressure import NOISE_DEVIATIONS, Converter
from tactiled.sensor.rest import learn_rest
from tactiled.tools import wiring_faults
from tactiled.tools.direct import DirectBoard, open_board
from tactiled.wire.build_id import BUILD_ID
from tactiled.wire.frames import Scan
from tactiled.wire.packets import FAST_BAUD, FULL_SCALE

RESTING_SCANS = 60
NOISY_COUNTS = 3.0
#: Quick enough to catch a sliding finger, and slow enough to keep two minutes of scans small.
SWEEP_RATE = 100.0


class Finding(NamedTuple):
    grade: Literal["ok", "note", "FAULT"]
    subject: str
    text: str


def examine(port: str | None, sensor: str | None, connect: str, sweep_s: float) -> Iterator[Finding]:
    subject = "port"
    try:
        with open_board(port, sensor, connect, max_rate=SWEEP_RATE) as board:
            yield Finding("ok", "port", board.port.path + ", borrowed from the daemon" * board.lent)
            if is_running("ModemManager"):
                yield Finding(
                    "note",
                    "port",
                    "ModemManager may hold a new port for a while. `tactile service install` stops that.",
                )
            subject, scans = "firmware", board.scans()
            resting = list(itertools.islice(scans, RESTING_SCANS))
            yield _firmware(board)
            yield from _at_rest(board, resting)
            subject = "link"
            if sweep_s:
                yield Finding(
                    "note",
                    "wiring",
                    f"for {sweep_s:g} s, slide a fingertip firmly over every part of the pad ...",
                )
                deadline = time.monotonic() + sweep_s
                swept = list(itertools.takewhile(lambda _: time.monotonic() < deadline, scans))
                yield from _swept(board, resting, swept)
            else:
                yield Finding(
                    "note", "wiring", "dead and shorted lines only show under pressure: add --sweep 20."
                )
            yield _link(board)
            if overload := board.overload:
                yield Finding(
                    "FAULT", "current", wiring.overload_advice(board.sensor, overload.row, overload.load)
                )
    except LinkError as error:
        yield Finding("FAULT", subject, str(error))


def _firmware(board: DirectBoard) -> Finding:
    hello = board.session.hello
    if hello is None or hello.build != BUILD_ID:
        return Finding(
            "note", "firmware", "works, but is not this package's build. `tactile flash` replaces it."
        )
    return Finding("ok", "firmware", f"build {hello.build:08x}, protocol {hello.version}")


def _link(board: DirectBoard) -> Finding:
    counters, baud = board.session.counters, board.session.baud
    if counters.corrupt or counters.lost:
        return Finding(
            "FAULT",
            "link",
            f"{counters.corrupt} damaged packets and {counters.lost} lost frames. "
            "Try a shorter cable, and no hub.",
        )
    slower = baud < FAST_BAUD <= board.sensor.max_baud
    return Finding(
        "ok",
        "link",
        f"{baud:,} baud, nothing lost"
        + " (the USB chip failed the faster test, as a genuine Mega's does)" * slower,
    )


def _at_rest(board: DirectBoard, scans: list[Scan]) -> Iterator[Finding]:
    sensor = board.sensor
    rest = learn_rest(scans, Converter(sensor), None)
    a_ohm, b = (float(np.median(part)) for part in sensor.curves())
    lightest = (NOISE_DEVIATIONS * rest.noise_counts / FULL_SCALE / sensor.sense_ohm * a_ohm) ** (-1 / b)
    text = (
        f"{rest.noise_counts:.1f} counts RMS, so about {max(lightest, sensor.floor_kpa):.1f} "
        "kPa is the lightest that shows"
    )
    if rest.noise_counts > NOISY_COUNTS:
        yield Finding("FAULT", "noise", f"{text}. Shorten the wires, check the ground, or set adc_khz = 250.")
    else:
        yield Finding("ok", "noise", text)
    stuck = wiring_faults.stuck_columns(np.array([scan.counts for scan in scans]))
    for column in stuck:
        rail = "ground" if sensor.pull_up else "5 V"
        yield Finding(
            "FAULT",
            "wiring",
            f"column {sensor.lines('columns')[column]} is stuck. "
            f"Look for a short to {rail}, or a missing resistor.",
        )
    low = np.delete(rest.microsiemens, stuck, axis=1) > 1e6 / sensor.lowest_rest_ohm
    if low.any():
        text = (
            f"{low.sum()} taxels rest under {sensor.lowest_rest_ohm:g} Ω and will show as pressed. "
            "If nothing is on the pad, lower lowest_rest_ohm."
        )
        yield Finding("note", "rest", text)


def _swept(board: DirectBoard, resting: list[Scan], swept: list[Scan]) -> Iterator[Finding]:
    sensor = board.sensor
    rest = learn_rest(resting, Converter(sensor), None)
    counts = np.array([scan.counts for scan in resting + swept], np.float32)
    totals = np.array([scan.totals for scan in resting + swept], np.float32)
    faults = list(wiring_faults.swept_faults(sensor, counts, totals, rest.noise_counts))
    yield from (Finding("FAULT", "wiring", fault) for fault in faults)
    stuck = wiring_faults.stuck_columns(counts)
    if not faults and not stuck:
        yield Finding("ok", "wiring", "every row and column responded, each on its own")
    if len(stuck) < totals.shape[1] and (
        ohm := wiring_faults.better_resistor_ohm(sensor, np.delete(totals, stuck, axis=1))
    ):
        problem = "used little of the range" if ohm > sensor.sense_ohm else "saturated its columns"
        yield Finding(
            "note", "range", f"your press {problem}. Try {ohm} Ω sense resistors, with sense_ohm = {ohm}."
        )
