import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tactiled.daemon.config import read_config
from tactiled.link import boards
from tactiled.sensor.settings import load_sensor
from tactiled.tools.service import install, texts
from tactiled.tools.service.steps import Write
from tests.rig import PALM_MODEL


@pytest.fixture
def installed(tactile, tmp_path):
    (tmp_path / "fit.json").write_text('{"version":1,"overall":{"a_ohm":1e5,"b":-0.9}}')
    (tmp_path / "pad.toml").write_text(
        'flip_rows = true\ncalibration = "fit.json"\npads = [{name = "all"}]\n'
    )
    root = tmp_path / "root"
    tactile(
        "service",
        "install",
        "--root",
        root,
        "--port",
        "/dev/ttyACM9",
        "--model",
        PALM_MODEL,
        "--sensor",
        tmp_path / "pad.toml",
    )
    return root


def test_the_service_has_its_own_copy_of_everything(installed, tmp_path):
    ((sensor, attachment),) = read_config(installed / texts.CONFIG).stations
    assert sensor == load_sensor(tmp_path / "pad.toml")
    assert Path(attachment.model).is_relative_to(installed)
    assert Path(attachment.model).read_bytes() == PALM_MODEL.read_bytes()


def test_systemd_accepts_the_unit_and_finds_it_hardened(installed):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    unit = installed / texts.UNIT
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=True)
    assert "tactiled.service" not in verified.stderr
    security = subprocess.run(
        ["systemd-analyze", "security", "--offline=true", unit], capture_output=True, text=True, check=True
    )
    assert float(re.search(r"exposure level.*: ([\d.]+)", security.stdout)[1]) < 2


def test_installing_again_adds_and_keeps_and_uninstalling_keeps_the_user_s_files(installed, tactile):
    config = installed / texts.CONFIG
    config.write_text(config.read_text() + "touch_kpa = 9  # mine\n")
    tactile("service", "install", "--root", installed, "--port", "/dev/ttyUSB9", "--sensor", "fingertips")
    assert (
        "already has that port"
        in tactile(
            "service", "install", "--root", installed, "--port", "/dev/ttyUSB9", "--name", "x", fails=True
        ).stderr
    )
    assert [station.sensor.name for station in read_config(config).stations] == ["palm", "fingertips"]
    tactile("service", "uninstall", "--root", installed)
    assert not (installed / texts.UNIT).exists()
    assert "touch_kpa = 9  # mine" in config.read_text()


def test_a_dry_run_writes_nothing(tactile, tmp_path):
    shown = tactile("service", "install", "--dry-run", "--root", tmp_path, "--port", "/dev/ttyACM9").stdout
    assert "Type=notify" in shown
    assert not list(tmp_path.iterdir())


def test_an_environment_in_a_home_is_bound_into_the_sandbox(tmp_path, monkeypatch):
    home = tmp_path / "my 100% home"
    (home / "venv").mkdir(parents=True)
    monkeypatch.setattr(texts, "HIDDEN", (home,))
    monkeypatch.setattr(sys, "prefix", str(home / "venv"))
    assert f'BindReadOnlyPaths="{tmp_path}/my 100%% home/venv"\n' in texts.unit_text("dialout")


@pytest.mark.parametrize(
    ("board", "match"),
    [
        (boards.Board("/dev/ttyACM0", "", 0x2341, 0x42, '85"73'), 'ATTRS{serial}=="85?73"'),
        (boards.Board("/dev/ttyUSB0", "", 0x1A86, 0x7523, None, "1-2.4:1.0"), 'KERNELS=="1-2.4"'),
    ],
)
def test_the_udev_rule_names_this_board_alone(board, match, tmp_path, monkeypatch):
    monkeypatch.setattr(boards, "candidates", lambda: [board])
    written = {
        step.path.name: step.content
        for step in install.plan_install(tmp_path, board.device, None, None, None, None)
        if isinstance(step, Write)
    }
    assert match in written["99-tactiled-palm.rules"]
    assert 'ENV{ID_MM_DEVICE_IGNORE}="1"' in written["99-tactiled-palm.rules"]
    assert 'port = "/dev/tactiled/palm"' in written["tactiled.toml"]
