"""Uploads the firmware and checks, by its hello, that it runs."""

import os
import re
import select
import time
from collections.abc import Callable
from contextlib import closing

import platformdirs

from tactiled.errors import LinkError
from tactiled.link.boards import remember
from tactiled.link.port import Port
from tactiled.tools.direct import PATIENCE_S
from tactiled.tools.firmware import Toolchain, default_toolchain, run_platformio
from tactiled.tools.loan import borrowed
from tactiled.wire.build_id import BUILD_ID
from tactiled.wire.codec import Decoder
from tactiled.wire.packets import Hello


def flash(port: str | None, toolchain: Toolchain | None, connect: str, say: Callable[[str], None]) -> None:
    toolchain = toolchain or default_toolchain()
    with borrowed(port, connect) as loan:
        Port(loan.port).close()
        # PlatformIO hands the port to a shell.
        device = os.path.realpath(loan.port)
        if not re.fullmatch(r"[\w./-]+", device):
            raise LinkError(f"{device}: PlatformIO cannot take this name. Give the port as /dev/ttyACM0 is.")
        say(f"Building with the {toolchain} toolchain, and uploading to {loan.port} ...")
        run_platformio(
            platformdirs.user_cache_path("tactiled", ensure_exists=True) / "project", toolchain, device
        )
        if (build := _await_hello(loan.port).build) != BUILD_ID:
            raise LinkError(f"{loan.port} runs build {build:08x}, not {BUILD_ID:08x}. Flash it again.")
    remember(loan.port)
    say(f"The board answers with build {build:08x}. `tactiled` will now find it by itself.")


def _await_hello(path: str) -> Hello:
    """Only listens, so no pin is driven before the wiring is known."""
    decoder, deadline = Decoder(), time.monotonic() + PATIENCE_S
    with closing(Port(path)) as port:
        while (
            select.select([port.fd], [], [], max(deadline - time.monotonic(), 0))[0]
            and time.monotonic() < deadline
        ):
            for packet in decoder.feed(port.read()):
                if isinstance(packet, Hello):
                    return packet
    raise LinkError(f"{path}: the upload went through, but the board says no hello. Is it a Mega 2560?")
