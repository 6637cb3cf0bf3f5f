"""Runs the manual's `sh` blocks, page by page, beside a daemon on the default endpoint."""

import os
import re
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from tactiled.api.endpoints import PUBLISH
from tactiled.daemon.config import read_config
from tactiled.emulator.hand import press_objects
from tactiled.sensor.settings import Sensor, load_sensor
from tests.rig import PALM_MODEL, ROOT, rig

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_commands_run(page, tmp_path, tmp_path_factory):
    script = "".join(blocks(page, "sh"))
    if re.search(r"--recipe (cnn|resnet)", script):
        pytest.importorskip("torch")
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with (
        filelock.FileLock(tmp_path_factory.getbasetemp().parent / "default-endpoint.lock"),
        rig(model=PALM_MODEL, publish=PUBLISH) as running,
    ):
        running.hand.play(press_objects(running.hand.shape, seed=0, hold_s=0.25))
        done = subprocess.run(
            ["bash", "-euxc", script],
            cwd=tmp_path,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
    assert done.returncode == 0, done.stderr[-3000:]


def test_commands_that_cannot_be_run_here_use_real_options(tactile):
    used = {}
    for page in PAGES:
        for line in "".join(blocks(page, "console")).replace("\\\n", " ").splitlines():
            if match := re.search(r'tactile(?:\)")? ((?:service |ctl )?[a-z]+)([^#|]*)', line):
                used.setdefault(match[1], set()).update(re.findall(r" (--[a-z0-9-]+)", match[2]))
    assert {"flash", "service install"} <= set(used)
    for command, options in used.items():
        assert options <= set(re.findall(r"--[a-z0-9-]+", tactile(*command.split(), "--help").stdout)), (
            command
        )


def test_settings_in_the_manual_load_and_none_is_left_out(tmp_path):
    hardware, service = ROOT / "docs/hardware.md", ROOT / "docs/service.md"
    (tmp_path / "pad.toml").write_text(blocks(hardware, "toml")[0])
    (tmp_path / "tactiled.toml").write_text(blocks(service, "toml")[0])
    assert load_sensor(tmp_path / "pad.toml").shape == (1, 7, 5)
    assert len(read_config(tmp_path / "tactiled.toml").stations) == 2
    assert [key for key in Sensor.__struct_fields__ if f"`{key}`" not in hardware.read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
