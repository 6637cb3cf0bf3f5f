"""`tactile doctor`"""

from typing import Annotated

import typer

from tactiled.api.endpoints import PUBLISH
from tactiled.cli.options import Connect, Port, SensorSetup


def command(
    port: Port = None,
    sensor: SensorSetup = None,
    sweep: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=120,
            help="Seconds in which you press all over the pad. Default: 20 at a terminal, else 0.",
        ),
    ] = None,
    connect: Connect = PUBLISH,
) -> None:
    """Check the port, firmware, link, noise and wiring, and name any bad line by its pin."""
    import sys

    from tactiled.tools.doctor import examine

    faults = 0
    for finding in examine(port, sensor, connect, 20.0 * sys.stdin.isatty() if sweep is None else sweep):
        print(f"{finding.grade:<6}{finding.subject:<10}{finding.text}", flush=True)
        faults += finding.grade == "FAULT"
    if faults:
        raise typer.Exit(1)
