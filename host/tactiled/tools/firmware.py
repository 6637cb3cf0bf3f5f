"""Builds and uploads the firmware through PlatformIO."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

from tactiled.errors import LinkError
from tactiled.resources import bundled

Toolchain = Literal["platformio", "debian"]
ENVIRONMENTS = {"platformio": "megaatmega2560", "debian": "debian"}
DEBIAN_CORE = Path("/usr/share/arduino/hardware/arduino/avr")


def has_debian_toolchain() -> bool:
    return DEBIAN_CORE.is_dir() and bool(shutil.which("avr-g++") and shutil.which("avrdude"))


def run_platformio(folder: Path, toolchain: Toolchain, upload_port: str | None = None) -> Path:
    """Works in `folder`, as the package may be read-only. Returns the ELF file; the HEX is beside it."""
    if toolchain == "debian" and not has_debian_toolchain():
        raise LinkError(
            "Debian's toolchain is missing: apt install gcc-avr avr-libc arduino-core-avr avrdude"
        )
    shutil.rmtree(folder / "firmware", ignore_errors=True)
    shutil.copytree(bundled("firmware"), folder / "firmware")
    shutil.copy(bundled("platformio.ini"), folder)
    variables = os.environ | {
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "No",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
    }
    if toolchain == "debian":
        core = folder.absolute() / "core"
        shutil.copytree(
            folder / "firmware/debian/tool-scons", core / "packages/tool-scons", dirs_exist_ok=True
        )
        variables["PLATFORMIO_CORE_DIR"] = str(core)
    command = [sys.executable, "-m", "platformio", "run", "-e", ENVIRONMENTS[toolchain]]
    if upload_port:
        command += ["-t", "upload", "--upload-port", upload_port]
    done = subprocess.run(
        command, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    if done.returncode:
        log = folder / "platformio.log"
        log.write_bytes(done.stdout)
        lines = done.stdout.decode(errors="replace").splitlines()
        cause = next((line for line in lines if "error" in line.lower()), lines[-1])
        raise LinkError(f"PlatformIO failed: {cause.strip()} (all of its output is in {log})")
    return folder / ".pio/build" / ENVIRONMENTS[toolchain] / "firmware.elf"


def default_toolchain() -> Toolchain:
    return "debian" if has_debian_toolchain() else "platformio"
