"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Connect = Annotated[str, typer.Option(metavar="ENDPOINT", help="Where the daemon publishes.")]
Key = Annotated[Path | None, typer.Option(help="This client's key, for a daemon on another machine.")]
SensorName = Annotated[
    str | None, typer.Option("--sensor", metavar="NAME", help="Which, if the daemon has several.")
]
SensorSetup = Annotated[
    str | None,
    typer.Option(
        "--sensor",
        metavar="PRESET|FILE",
        help="A TOML file, or palm (default), fingertips, pull-up, flexitac-16x16, -12x32 or -16x32.",
    ),
]
Port = Annotated[
    str | None,
    typer.Option("--port", metavar="PORT", help="The serial port. Default: the board last flashed."),
]
