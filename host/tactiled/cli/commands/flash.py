"""`tactile flash`"""

from enum import StrEnum
from typing import Annotated

import typer

from tactiled.api.endpoints import PUBLISH
from tactiled.cli.options import Connect, Port


class Toolchain(StrEnum):
    PLATFORMIO = "platformio"
    DEBIAN = "debian"


def command(
    port: Port = None,
    toolchain: Annotated[
        Toolchain | None, typer.Option(help="Default: Debian's if it is installed, else PlatformIO's own.")
    ] = None,
    connect: Connect = PUBLISH,
) -> None:
    """Put the firmware on a Mega 2560, check that it runs, and remember the board."""
    from tactiled.tools.flash import flash

    flash(port, toolchain.value if toolchain else None, connect, say=lambda line: print(line, flush=True))
