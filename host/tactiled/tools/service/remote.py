"""Opens the daemon to one more machine, behind CURVE."""

import os
from pathlib import Path

import msgspec
import tomlkit

from tactiled.api.keys import issue_key
from tactiled.daemon.config import Remote, read_config
from tactiled.data.files import written
from tactiled.errors import SettingsError
from tactiled.tools.service import texts
from tactiled.tools.service.steps import Run, Step, Write, carry_out, require_root

LISTEN = "tcp://*:5557"
NETWORK_ALLOWED = "[Service]\nIPAddressDeny=\n"


def allow_client(name: str, listen: str | None, config: Path | None, root: Path) -> None:
    if config is None:
        require_root(root)
    path = config or root / texts.CONFIG
    before = read_config(path).sockets.remote
    listen = listen or (before.listen if before else LISTEN)
    try:
        msgspec.convert({"listen": listen, "keys": ""}, Remote)
    except msgspec.ValidationError:
        raise SettingsError(f"{listen!r} is not an endpoint such as {LISTEN}.") from None
    key_file = Path(f"{name}.key")
    if key_file.exists():
        raise SettingsError(f"{key_file} exists. Move it away, or choose another name.")
    keys = Path(before.keys) if before else path.parent / "keys"
    # The service reads its keys through its group; a daemon of one's own shares them with nobody.
    os.umask(0o077 if config else 0o027)
    text = issue_key(keys, name)
    key_file.touch(mode=0o600)
    key_file.write_text(text)
    if "SUDO_UID" in os.environ and os.geteuid() == 0:
        os.chown(key_file, int(os.environ["SUDO_UID"]), -1)

    changed = before is None or before.listen != listen
    if changed:
        document, mode = tomlkit.parse(path.read_text(encoding="utf-8-sig")), path.stat().st_mode
        document.setdefault("remote", {"listen": listen, "keys": "keys"})["listen"] = listen
        with written(path) as file:
            file.write(tomlkit.dumps(document).encode())
        path.chmod(mode)
    if config is None:
        steps: list[Step] = [Run(("chgrp", "-R", "tactiled", str(keys)))]
        if changed or not (root / texts.NETWORK_DROP_IN).exists():
            steps += [Write(texts.NETWORK_DROP_IN, NETWORK_ALLOWED), Run(("systemctl", "daemon-reload"))]
            steps += [Run(("systemctl", "restart", "tactiled"))]
        carry_out(steps, root)
    elif changed:
        print(f"Restart tactiled with --config {config}.")
    port = listen.rpartition(":")[2]
    print(
        f"Move {key_file} to the other machine. There: "
        f"tactile watch --connect tcp://HOST:{port} --key {key_file}"
    )
