import subprocess
import sys

import numpy as np
import pytest

from tactiled.emulator.pty import PtyBoard
from tactiled.emulator.served import free_endpoint
from tactiled.errors import DataError
from tactiled.sensor.calibration import Calibration, Curve, load_calibration
from tactiled.sensor.settings import Sensor, load_sensor
from tactiled.tools.calibration.findings import calibration_report
from tactiled.tools.calibration.fit import fit_curves
from tactiled.tools.calibration.loading import parse_load
from tactiled.tools.calibration.measurements import Measurement, read_measurements
from tests.rig import Daemon, make_stand, until
from tests.scenes import spots

PLACES = [
    (0, 0),
    (0, 15),
    (15, 0),
    (15, 15),
    (0, 7),
    (7, 0),
    (15, 7),
    (7, 15),
    (5, 5),
    (5, 10),
    (10, 5),
    (10, 10),
]


def measured():
    """The palm paper's twelve places; (5, 5) is half again too high, and unloading reads 4% low."""
    rng = np.random.default_rng(0)
    loads = (
        [(load, 1) for load in (10, 50, 100, 300)] + [(load, 0.96) for load in (100, 50, 10)] + [(100, 1)] * 3
    )
    return [
        Measurement(
            0,
            *place,
            load,
            150_000 * load**-0.9 * lag * (1.5 if place == (5, 5) else 1) * rng.normal(1, 0.01),
        )
        for place in PLACES
        for load, lag in loads
    ]


def test_the_fit_finds_the_curve_the_outlier_the_hysteresis_and_the_scatter():
    fit = fit_curves(measured(), Sensor(), "pad")
    assert (fit.calibration.overall.a_ohm, fit.calibration.overall.b) == pytest.approx(
        (150_000, -0.9), rel=0.05
    )
    sections = {section.title: section for section in calibration_report(fit, Sensor()).sections}

    def percents(title, column):
        return [float(row[column].rstrip("%")) for row in sections[title].rows]

    assert [row[:3] for row in sections["Outlying taxels"].rows] == [[0, 5, 5]]
    assert [row[:2] for row in sections["Corner, side and middle"].rows] == [
        ["corner", 4],
        ["middle", 4],
        ["side", 4],
    ]
    assert percents("Hysteresis", 1) == pytest.approx([-4] * 3, abs=1)
    assert percents("Repeatability", 2) == pytest.approx([1], abs=0.4)
    assert "mean + 3 SD" in sections["The ±3 SD band"].series


def test_a_taxel_s_own_curve_follows_it_through_a_flip():
    calibration = fit_curves(measured(), Sensor(), "taxel").calibration
    a_ohm = np.reshape(Sensor(calibration=calibration, flip_rows=True).signature().a_ohm, (16, 16))
    assert a_ohm[10, 5] == pytest.approx(1.5 * a_ohm[3, 3], rel=0.05)


def test_one_load_is_not_enough():
    with pytest.raises(DataError, match="two or more"):
        fit_curves([Measurement(0, 1, column, 50, 5000) for column in range(5)], Sensor(), "pad")


def test_loads_as_typed():
    assert [parse_load(text, 100) for text in (" 50 kPa", "50", "5N", "509.9 g")] == pytest.approx(
        [50] * 4, rel=1e-3
    )
    with pytest.raises(DataError, match="--area-mm2"):
        parse_load("200 g", None)


def test_measurements_as_a_spreadsheet_saves_them(tmp_path):
    path = tmp_path / "loads.csv"
    path.write_text(
        "\ufeffMy pad;;;\r\nRow;Column;Pressure (kPa);Resistance (ohm)\r\n1;2;0;\r\n1;2;12,5;9000\r\n;;;\r\n"
    )
    assert read_measurements(path, (1, 16, 16)) == [Measurement(0, 1, 2, 12.5, 9000)]
    path.write_text("row;column;pressure_kpa;resistance_ohm\n1;2;10;9,000\n")
    with pytest.raises(DataError, match=r"line 2.*decimal or thousands"):
        read_measurements(path, (1, 16, 16))


def test_calibrating_live_makes_the_daemon_s_pressures_true(tmp_path):
    real = Sensor(calibration=Calibration(overall=Curve(90_000, -0.8)))
    with PtyBoard(make_stand(real, material="velostat")) as board:
        command = [
            sys.executable,
            "-m",
            "tactiled",
            "calibrate",
            "--port",
            board.port,
            "--connect",
            free_endpoint(),
        ]
        with subprocess.Popen(
            command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as tool:
            until(lambda: tool.stdout.read(1) == ":")
            for typed, kpa in (("heavy", 0), ("20", 20), ("60 kPa", 60), ("200", 200)):
                board.stand.hand.hold(spots((slice(4, 7), slice(4, 7), kpa)))
                print(typed, file=tool.stdin, flush=True)
                assert ("on 9 taxels" if kpa else "not a load") in tool.stdout.readline()
            tool.communicate("\n")
        assert tool.returncode == 0
        assert load_calibration(tmp_path / "calibration.json").overall.b == pytest.approx(-0.8, abs=0.03)
        assert (tmp_path / "calibration.html").read_text().count("data:image/") >= 2
        (tmp_path / "pad.toml").write_text('calibration = "calibration.json"')
        assert load_sensor(tmp_path / "pad.toml").calibration
        board.stand.hand.hold(spots())
        with (
            Daemon("--port", board.port, "--sensor", tmp_path / "pad.toml") as daemon,
            daemon.client() as client,
        ):
            daemon.wait_status()
            board.stand.hand.hold(spots((12, 12, 100)))
            until(lambda: client.latest().array[12, 12] == pytest.approx(100, rel=0.05))
            assert client.latest().calibrated
