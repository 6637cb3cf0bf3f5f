"""What any board must do, over a real port: the emulator, the firmware on the simulated chip, and with
`pytest --port` a real Mega wired as the default palm, or with nothing attached."""

import contextlib
import itertools
import time
import tomllib

import msgspec
import numpy as np
import pytest
import serial

from tactiled.emulator.pty import PtyBoard
from tactiled.link import wiring
from tactiled.link.port import Port
from tactiled.sensor.settings import Sensor
from tactiled.tools.direct import DirectBoard
from tactiled.wire import packets, slip
from tactiled.wire.build_id import BUILD_ID
from tactiled.wire.codec import Decoder, encode
from tactiled.wire.frames import Scan
from tactiled.wire.packets import Ack, Hello, Verdict
from tests.rig import PATIENCE_S, ROOT, make_stand

PALM = wiring.configuration(Sensor())


@pytest.fixture(params=["emulator", "chip", "board"])
def port(request):
    if request.param == "board":
        yield request.config.getoption("--port") or pytest.skip("no real board; name one with --port")
    else:
        with PtyBoard(make_stand(chip=request.param == "chip")) as board:
            yield board.port


class Line:
    def __init__(self, opened):
        self.serial = opened
        self._packets = self._read()

    def _read(self):
        decoder, deadline = Decoder(), time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            yield from decoder.feed(self.serial.read(self.serial.in_waiting or 1))
        pytest.fail("the board did not send what was expected")

    def take(self, kind, count=1):
        found = list(
            itertools.islice((packet for packet in self._packets if isinstance(packet, kind)), count)
        )
        return found if count > 1 else found[0]

    def ask(self, command, tag=77):
        self.serial.write(encode(msgspec.structs.replace(command, tag=tag)))
        ack = self.take(Ack)
        assert ack.tag == tag
        return ack.verdict


@pytest.fixture
def line(port):
    with serial.Serial(port, packets.OPENING_BAUD, timeout=0.1) as opened:
        line = Line(opened)
        line.take(Hello)
        assert line.ask(packets.Release(0)) == Verdict.DONE
        yield line


def test_an_idle_board_repeats_its_hello_and_sends_nothing_else(line):
    first, second = line.take((Hello, Scan), 2)
    assert (first.version, first.build, first.rows) == (packets.VERSION, BUILD_ID, 0)
    assert second.time_us - first.time_us == pytest.approx(100_000, abs=5000)


def test_it_answers_the_vector(line):
    vectors = tomllib.loads((ROOT / "protocol/vectors.toml").read_text())
    line.serial.write(bytes.fromhex(vectors["ping"]["line"]))
    assert encode(line.take(Ack)) == bytes.fromhex(vectors["ack"]["line"])


def test_field_7_the_board_states_its_set_up(line):
    small = wiring.configuration(Sensor(rows="D22-D28", columns="A0-A4"))
    assert line.ask(small) == Verdict.DONE
    assert line.take(Scan).counts.shape == (7, 5)
    hello = line.take(Hello)
    assert (hello.rows, hello.columns, hello.setup) == (7, 5, small.setup)


def test_full_scans_keep_a_fixed_rate_and_count_up(line):
    line.ask(wiring.configuration(Sensor(max_rate=50)))
    scans = line.take(Scan, 12)[2:]
    assert all(all(scan.whole) for scan in scans)
    assert (np.diff([scan.seq for scan in scans]) == 1).all()
    assert np.diff([scan.time_us for scan in scans]).mean() == pytest.approx(20_000, rel=0.005)


def test_under_its_thresholds_every_taxel_is_still_sent_in_time(line):
    line.ask(PALM)
    for column in range(16):
        assert line.ask(packets.Thresholds(0, column, bytes([255] * 32))) == Verdict.DONE
    line.ask(packets.Tune(0, full_scan=0, margin=255, gate=255))
    scans = line.take(Scan, 30)[3:]
    times, whole = np.array([scan.time_us for scan in scans]), np.array([scan.whole for scan in scans])
    assert whole.mean() < 0.5
    assert np.diff(times).max() < 100_000
    assert max(np.diff(times[sent]).max() for sent in whole.T) < 250_000


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({"row_pins": bytes(range(32))}, Verdict.BAD_PIN),
        ({"row_pins": bytes([22] * 32)}, Verdict.BAD_PIN),
        ({"enable_pin": 54}, Verdict.BAD_PIN),
        ({"enable_pin": 70}, Verdict.BAD_PIN),
        ({"rows": 33}, Verdict.BAD_VALUE),
        ({"adc_shift": 3}, Verdict.BAD_VALUE),
        ({"settle_us": 4}, Verdict.BAD_VALUE),
    ],
)
def test_unsafe_wiring_is_refused(line, change, verdict):
    assert line.ask(msgspec.structs.replace(PALM, **change)) == verdict
    assert line.take((Hello, Scan)).rows == 0


def test_field_14_stray_bytes_and_damaged_commands_change_nothing(line):
    damaged = bytearray(encode(PALM))
    damaged[20] ^= 4
    line.serial.write(b"AT\r\nAT+GCAP\r\n" + damaged)
    assert line.take((Hello, Scan, Ack), 2)[1].rows == 0
    line.serial.write(slip.wrap(bytes([packets.Configure.ID, 5, 1])))
    assert line.take((Hello, Scan), 2)[1].rows == 0
    assert line.ask(packets.Ping(0)) == Verdict.DONE


def test_the_fast_speed_falls_back_when_the_host_is_silent(line):
    assert line.ask(packets.SetSpeed(0, 2_000_000)) == Verdict.BAD_VALUE
    before = line.take(Hello)
    assert line.ask(packets.SetSpeed(0, packets.FAST_BAUD)) == Verdict.DONE
    times = [before.time_us] + [hello.time_us for hello in line.take(Hello, 8)]
    assert 500_000 < np.diff(times).max() < 800_000


def test_a_whole_session_loses_nothing(port):
    with contextlib.closing(Port(port)) as opened:
        board = DirectBoard(opened, Sensor(), lent=False)
        scans = list(itertools.islice(board.scans(), 100))
    assert scans[-1].seq - scans[0].seq == 99
    assert board.session.counters.corrupt == 0
