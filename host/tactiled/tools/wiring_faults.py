"""Finds bad lines, and a better sense resistor, in full scans. Arrays only."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from tactiled.arrays import Floats
from tactiled.sensor.pins import Line
from tactiled.sensor.settings import Sensor
from tactiled.wire.packets import FULL_SCALE

#: Well over noise, and over the ghosts that the drivers leave.
RESPONSE_COUNTS = 15
RESISTORS_OHM = (220, 470, 1000, 2200, 4700, 10_000, 22_000, 47_000)


def stuck_columns(counts: Floats) -> list[int]:
    """`counts` is [scans, rows, columns]. No load can put every row of a column at full scale."""
    return np.flatnonzero(np.median(counts, axis=0).min(axis=0) > 0.95 * FULL_SCALE).tolist()


def swept_faults(sensor: Sensor, counts: Floats, totals: Floats, noise: float) -> Iterator[str]:
    """From scans during which every part of the pad was pressed in turn."""
    rows, columns = sensor.row_lines(), sensor.lines("columns")
    stuck = stuck_columns(counts)
    # Readings sum to their total. A row that is always high adds its share to every one of them.
    leak = (
        (counts.sum(axis=1) - totals) / max(len(rows) - 1, 1) * (not sensor.chained and not sensor.amplified)
    )
    leak[:, stuck] = 0
    # A load that moves during a scan breaks the sum too, but then not in every row.
    leak = np.minimum(leak, counts.min(axis=1))
    leaking = np.count_nonzero(leak.max(axis=1) > RESPONSE_COUNTS) > 0.01 * len(counts)
    own = counts - leak[:, None] * leaking
    own[:, :, stuck] = 0
    rise = own - np.median(own, axis=0)
    wired = sensor.layout().scatter(np.ones(sensor.shape)).reshape(sensor.wire_shape) > 0

    for kind, lines, traces, used in (
        ("row", rows, rise.transpose(1, 0, 2), wired.any(axis=1)),
        ("column", columns, rise.transpose(2, 0, 1), wired.any(axis=0)),
    ):
        traces = traces.reshape(len(lines), -1)
        alive = (traces > RESPONSE_COUNTS + 4 * noise).sum(axis=1) >= 3
        if alive.sum() <= used.sum() / 2:
            yield (
                f"only {alive.sum()} of {used.sum()} {kind}s responded. If you pressed all over, check the "
                f"{kind} connector, the sense resistors' ground, and that `{kind}s` names the right pins."
            )
            continue
        for index in np.flatnonzero(used & ~alive).tolist():
            if kind == "row" and leaking:
                yield (
                    f"row {lines[index]} is stuck: it stays on while others are read. "
                    "Look for a short to 5 V."
                )
            elif kind == "row" or index not in stuck:
                yield (
                    f"{kind} {lines[index]} is dead: it never responded. "
                    "Look for a break, or a short to ground."
                )
        for first, second in _twins(lines, traces, np.flatnonzero(alive).tolist(), noise):
            yield (
                f"{kind}s {first} and {second} always read alike: "
                "they are shorted, or wired to the same line."
            )


def _twins(lines: list[Line], traces: Floats, alive: list[int], noise: float) -> list[tuple[Line, Line]]:
    pressed = traces > RESPONSE_COUNTS + 4 * noise
    twins = []
    for first, second in itertools.combinations(alive, 2):
        either = pressed[first] | pressed[second]
        a, b = traces[first, either], traces[second, either]
        if np.mean(np.abs(a - b) <= 6 * noise + 0.05 * np.maximum(a, b)) > 0.9:
            twins.append((lines[first], lines[second]))
    # A flat plate makes every line alike, and says nothing of any.
    return twins if len(twins) < len(alive) else []


def better_resistor_ohm(sensor: Sensor, totals: Floats) -> int | None:
    """A divider is most sensitive when a firmly pressed column matches its resistor."""
    heaviest = totals.max(axis=1)
    pressed = heaviest[heaviest > np.min(heaviest) + RESPONSE_COUNTS]
    if not len(pressed):
        return None
    share = min(float(np.percentile(pressed, 90)) / FULL_SCALE, 0.999)
    if 0.15 <= share <= 0.95:
        return None
    ideal = sensor.sense_ohm * (0.6 / share if sensor.amplified else (1 - share) / share)
    best = min(RESISTORS_OHM, key=lambda ohm: abs(math.log(ohm / ideal)))
    return None if best == sensor.sense_ohm else best
