"""Plans what `tactile service install` and `uninstall` do."""

import grp
import os
import re
from pathlib import Path

import msgspec
import tomlkit

from tactiled.api.endpoints import PUBLISH
from tactiled.daemon.config import read_config
from tactiled.daemon.recogniser import load_served
from tactiled.errors import SettingsError
from tactiled.link.boards import find_flashed, identify
from tactiled.sensor.settings import PRESETS, Sensor, load_sensor
from tactiled.tools.service import texts
from tactiled.tools.service.steps import Remove, Run, Say, Step, Write

RELOAD_RULES = Run(("udevadm", "control", "--reload"))
NEW_CONFIG = f"""\
# After a change: sudo systemctl reload tactiled
version = 1
publish = "{PUBLISH}"
"""


def plan_install(
    root: Path, port: str | None, setup: str | None, name: str | None, model: Path | None, scale: float | None
) -> list[Step]:
    """Installing again keeps whatever is not given anew."""
    config_path = root / texts.CONFIG
    installed = (
        {station.sensor.name: station for station in read_config(config_path).stations}
        if config_path.exists()
        else {}
    )
    sensor = load_sensor(setup or "palm")
    name = name or (next(iter(installed)) if len(installed) == 1 and not setup else sensor.name)
    try:
        Sensor(name=name)
    except ValueError as error:
        raise SettingsError(f"--{error}.") from None
    if name in installed and not setup:
        sensor = installed[name].sensor

    document = tomlkit.parse(
        config_path.read_text(encoding="utf-8-sig") if config_path.exists() else NEW_CONFIG
    )
    table = document.setdefault("sensors", tomlkit.table(is_super_table=True)).setdefault(
        name, tomlkit.table()
    )
    steps: list[Step] = []
    if port or name not in installed:
        table["port"] = _plan_port(root, port or find_flashed(), name, steps)
        for other, station in installed.items():
            if other != name and station.attachment.port == table["port"]:
                raise SettingsError(
                    f"sensor {other!r} already has that port. Pass --name {other} to change it."
                )
    if setup or name not in installed:
        table["preset"] = (
            (setup or "palm") if not setup or setup in PRESETS else _plan_sensor_file(sensor, name, steps)
        )
    if scale is not None:
        table["scale"] = scale
    if model:
        load_served(str(model), sensor, table.get("scale"))
        table["model"] = f"{name}.onnx"
        steps.append(Write(texts.FOLDER / f"{name}.onnx", model.read_bytes()))

    member = os.environ.get("SUDO_USER", "")
    users = (
        (root / texts.USERS).read_text()
        if (root / texts.USERS).exists()
        else 'u tactiled - "Touch sensing daemon"\n'
    )
    if re.fullmatch(r"[\w.-]+", member) and f"m {member} tactiled\n" not in users:
        users += f"m {member} tactiled\n"
    groups = {group.gr_name for group in grp.getgrall()}
    return [
        *steps,
        Write(texts.CONFIG, tomlkit.dumps(document)),
        Write(texts.USERS, users),
        Write(
            texts.UNIT, texts.unit_text("uucp" if "dialout" not in groups and "uucp" in groups else "dialout")
        ),
        Run(("systemd-sysusers", f"/{texts.USERS}")),
        Run(("systemctl", "daemon-reload")),
        Run(("systemctl", "enable", "tactiled")),
        Run(("systemctl", "restart", "tactiled")),
        Say("Members of the group tactiled can use `tactile ctl`. A new member must log in again first."),
    ]


def plan_uninstall(root: Path) -> list[Step]:
    if not (root / texts.UNIT).exists():
        return [Say("The service is not installed.")]
    rules = [path.relative_to(root) for path in sorted((root / texts.RULES).glob("99-tactiled-*.rules"))]
    files = [
        path for path in (texts.UNIT, texts.NETWORK_DROP_IN, texts.USERS, *rules) if (root / path).exists()
    ]
    return [
        Run(("systemctl", "disable", "--now", "tactiled")),
        *map(Remove, files),
        Run(("systemctl", "daemon-reload")),
        *([RELOAD_RULES] if rules else []),
        Say(f"Kept: {root / texts.FOLDER}, with the configuration, models and keys, and the user tactiled."),
    ]


def _plan_port(root: Path, port: str, name: str, steps: list[Step]) -> str:
    board = identify(port)
    if board.vendor is None or not (board.serial_number or board.location):
        steps.append(
            Say(f"{port} is not a USB board that is plugged in, so it gets no udev rule or stable name.")
        )
        return board.device
    for path in (root / texts.RULES).glob("99-tactiled-*.rules"):
        other = path.stem.removeprefix("99-tactiled-")
        if other != name and path.read_text() == texts.udev_rule(board, other):
            return f"/dev/tactiled/{other}"
    steps.append(Write(texts.RULES / f"99-tactiled-{name}.rules", texts.udev_rule(board, name)))
    steps += [RELOAD_RULES, Run(("udevadm", "trigger", "--subsystem-match=tty", "--action=change"))]
    return f"/dev/tactiled/{name}"


def _plan_sensor_file(sensor: Sensor, name: str, steps: list[Step]) -> str:
    """Copies the settings, and any calibration, to where the service can read them."""
    defaults = msgspec.to_builtins(Sensor())
    changed = {key: value for key, value in msgspec.to_builtins(sensor).items() if value != defaults[key]}
    if sensor.pads:
        changed["pads"] = [
            {key: value for key, value in pad.items() if value is not None} for pad in changed["pads"]
        ]
    if sensor.calibration:
        changed["calibration"] = f"{name}-calibration.json"
        steps.append(Write(texts.FOLDER / changed["calibration"], msgspec.json.encode(sensor.calibration)))
    steps.append(Write(texts.FOLDER / f"{name}-sensor.toml", tomlkit.dumps({"version": 1} | changed)))
    return f"{name}-sensor.toml"
