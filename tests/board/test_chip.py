"""What only the real image on the simulated chip can show."""

from pathlib import Path

import numpy as np
import pytest

from tactiled.emulator.chip import SimulatedChip
from tactiled.emulator.device import Adc
from tactiled.emulator.loopback import Loopback
from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint
from tactiled.emulator.stand import Stand
from tactiled.sensor.settings import Sensor
from tactiled.tools.firmware import DEBIAN_CORE
from tests.rig import Daemon, firmware, make_stand, next_contact
from tests.scenes import relative_error, spots, thing

BOOTLOADER = DEBIAN_CORE / "bootloaders/stk500v2/stk500boot_v2_mega2560.hex"


class Mega(Stand):
    """With the stock bootloader. A pty has no DTR, so the uploader's speed stands in for its reset."""

    def __init__(self, *images):
        super().__init__(Sensor(), SimulatedChip(Sensor(), Adc(), BOOTLOADER, *images, boot_address=0x3E000))
        self._baud = 0

    def step(self, seconds, from_host, host_baud):
        if host_baud == 115_200 != self._baud:
            self.device.reset()
        self._baud = host_baud
        return super().step(seconds, from_host, host_baud)


def test_haste_shows_up_as_error():
    truth, errors = spots((4, slice(0, 16, 2), 15)), []
    for haste in ({}, {"adc_khz": 1000, "settle_us": 5}):
        loop = Loopback(make_stand(Sensor(sense_ohm=10_000, line_pf=600, **haste), chip=True)).settle()
        loop.stand.hand.hold(truth)
        errors.append(relative_error(loop.run(0.1)[-1].reading.pressure, truth))
    assert errors[0] < 0.02 < 0.05 < errors[1]


@pytest.mark.parametrize(("row_kpa", "trips"), [(90, False), (150, True)])
def test_the_guard_trips_by_the_true_current(row_kpa, trips):
    # One pressed row: each of 24 columns is its taxel in series with the sense resistor.
    row_ma = 5000 / (25 + (228_000 * row_kpa**-0.97 + 470) / 24)
    sensor = Sensor(columns="A0:0-15, A1:0-7", mux_select="D4-D7", sense_ohm=470)
    loop = Loopback(make_stand(sensor, chip=True)).settle()
    loop.stand.hand.hold(spots((13, slice(None), row_kpa), shape=sensor.shape))
    loop.run(0.3)
    assert (row_ma > 35) == trips == bool(loop.troubles)
    assert all(trouble.row == 13 for trouble in loop.troubles)
    assert all(trouble.load / 64 * 5000 / 470 == pytest.approx(row_ma, rel=0.08) for trouble in loop.troubles)


def test_a_hung_program_is_reset_by_the_watchdog_through_the_bootloader():
    loop = Loopback(Mega(firmware())).settle()
    assert not loop.stream.session.hello.watchdog_reset
    loop.stand.device.hang()
    assert len(loop.run(3.5)) > 5
    assert loop.stream.session.hello.watchdog_reset
    assert loop.stream.session.counters.resets == 1


def test_field_13_flash_a_blank_board_then_serve_it_through_a_reset(tactile, tmp_path, monkeypatch):
    firmware()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with PtyBoard(Mega(), tmp_path / "mega") as board:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        flashed = tactile(
            "flash", "--port", board.port, "--toolchain", "debian", "--connect", free_endpoint()
        )
        assert "The board answers" in flashed.stdout
        with Daemon() as daemon:
            before = daemon.wait_status()
            assert Path(before.port) == tmp_path / "mega"
            with daemon.client("contact") as client:
                board.stand.hand.hold(thing())
                next_contact(client, "start")
                with board.lock:
                    board.stand.device.reset()
                assert next_contact(client, "end").reason == "fault"
                assert next_contact(client, "start").run != before.run
                assert np.isclose(client.latest().array.sum(), thing().sum(), rtol=0.05)
            assert "The board answers" in tactile("flash", "--connect", daemon.endpoint).stdout
            assert daemon.wait_status(lambda status: status.connected and status.resets == 2)
