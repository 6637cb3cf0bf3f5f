import itertools

import numpy as np
import pytest

from tactiled.emulator.hand import Move
from tactiled.emulator.loopback import Loopback
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint
from tactiled.sensor.settings import Sensor
from tactiled.tools import wiring_faults
from tests.rig import make_stand, rig
from tests.scenes import spots


def sweep(kpa=80, seconds=0.02):
    """A fingertip that covers two taxels by two."""
    places = [(row, column) for row in range(-1, 16) for column in range(row % 2 - 1, 16, 2)]
    return [Move(seconds, spots((slice(max(r, 0), r + 2), slice(max(c, 0), c + 2), kpa))) for r, c in places]


def miswired(
    dead_row=None, dead_column=None, shorted_rows=None, shorted_columns=None, high_row=None, high_column=None
):
    def miswire(response):
        transfer, bias = response.transfer.copy(), response.bias.copy()
        if shorted_rows:
            transfer[shorted_rows] = transfer[shorted_rows].mean(axis=0)
        if shorted_columns:
            transfer[:, shorted_columns] = transfer[:, shorted_columns].mean(axis=1, keepdims=True)
        if high_row:
            bias += transfer[high_row]
        if high_column:
            bias[high_column] = 1
        transfer[[row for row in (dead_row, high_row) if row]] = 0
        transfer[:, [column for column in (dead_column, high_column) if column]] = 0
        return response._replace(transfer=transfer, bias=bias)

    return miswire


def swept(moves, material="paper", **faults):
    stand = make_stand(Sensor(full_scan=True, max_rate=100), material=material)
    stand.miswire = miswired(**faults)
    loop = Loopback(stand).settle()
    stand.hand.play(moves)
    scans = [frame.stamped.scan for frame in loop.run(sum(move.seconds for move in moves), step_s=0.005)]
    return np.array([scan.counts for scan in scans], float), np.array([scan.totals for scan in scans], float)


@pytest.mark.parametrize("material", ["paper", "velostat"])
@pytest.mark.parametrize(
    ("faults", "named"),
    [
        ({}, []),
        ({"dead_row": 3, "dead_column": 9}, ["row D25 is dead", "column A9 is dead"]),
        ({"shorted_rows": [6, 7]}, ["rows D28 and D29 always read alike"]),
        ({"shorted_columns": [2, 12]}, ["columns A2 and A12 always read alike"]),
        ({"high_row": 10}, ["row D32 is stuck"]),
    ],
)
def test_field_4_bad_lines_are_named_by_pin(material, faults, named):
    found = wiring_faults.swept_faults(Sensor(), *swept(sweep(), material, **faults), noise=1)
    assert [fault.partition(":")[0] for fault in found] == named


@pytest.mark.parametrize(("kpa", "ohm"), [(8, 22_000), (100, None)])
def test_field_5_a_better_pull_down_is_suggested(kpa, ohm):
    advice = wiring_faults.better_resistor_ohm(Sensor(), swept([Move(0.1, spots()), *sweep(kpa)[:40]])[1])
    assert advice in ((10_000, 22_000) if ohm else (None,))


def test_doctor_names_faults_on_a_port(tactile):
    stand = make_stand()
    stand.miswire = miswired(high_column=4)
    with PtyBoard(stand) as board:
        report = tactile(
            "doctor", "--port", board.port, "--sweep", 0, "--connect", free_endpoint(), fails=True
        ).stdout
        assert "FAULT wiring    column A4 is stuck" in report
        assert "1,000,000 baud" in report
    assert (
        "FAULT port"
        in tactile("doctor", "--port", "/dev/gone", "--connect", free_endpoint(), fails=True).stdout
    )


def test_doctor_borrows_the_daemon_s_port_and_gives_it_back(tactile):
    with rig(material="velostat") as running:
        before = running.daemon.wait_status()
        running.hand.play(itertools.cycle(sweep()))
        report = tactile("doctor", "--connect", running.endpoint, "--sweep", 12).stdout
        assert "borrowed from the daemon" in report
        assert "every row and column responded" in report
        assert running.daemon.wait_status().frames > before.frames
