"""Changes to the system as data, so that a dry run prints exactly what a real one does."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from tactiled.data.files import written
from tactiled.errors import SettingsError


class Write(NamedTuple):
    #: Relative to the root.
    path: Path
    content: str | bytes


class Remove(NamedTuple):
    path: Path


class Run(NamedTuple):
    command: tuple[str, ...]


class Say(NamedTuple):
    text: str


Step = Write | Remove | Run | Say


def is_live(root: Path) -> bool:
    return root.resolve() == Path("/")


def require_root(root: Path) -> None:
    if is_live(root) and os.geteuid() != 0:
        raise SettingsError('this needs root. Run it as: sudo "$(command -v tactile)" service ...')
    if is_live(root) and not Path("/run/systemd/system").is_dir():
        raise SettingsError(
            "systemd is not running here. Use --dry-run, or --root to write the files elsewhere."
        )


def carry_out(steps: list[Step], root: Path, dry_run: bool = False) -> None:
    if not dry_run:
        require_root(root)
    # The service's user must be able to read what is written, whatever the caller's mask.
    os.umask(0o022)
    for step in steps:
        if isinstance(step, Say):
            print(step.text)
        elif isinstance(step, Run):
            print(f"{'run' if is_live(root) else 'left to run:'} {shlex.join(step.command)}", flush=True)
            if is_live(root) and not dry_run and subprocess.run(step.command, check=False).returncode:
                raise SettingsError(f"`{shlex.join(step.command)}` failed. See `journalctl -u tactiled`.")
        elif isinstance(step, Remove):
            print(f"remove {root / step.path}")
            if not dry_run:
                (root / step.path).unlink()
        else:
            print(f"write {root / step.path}")
            if not dry_run:
                (root / step.path).parent.mkdir(parents=True, exist_ok=True)
                with written(root / step.path) as file:
                    file.write(step.content.encode() if isinstance(step.content, str) else step.content)
            elif isinstance(step.content, str):
                print("".join(f"    {line}\n" for line in step.content.splitlines()))
