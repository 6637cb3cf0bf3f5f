"""`tactile calibrate`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tactiled.api.endpoints import PUBLISH
from tactiled.cli.options import Connect, Port, SensorSetup


class Per(StrEnum):
    PAD = "pad"
    TAXEL = "taxel"


def command(
    measurements: Annotated[
        Path | None,
        typer.Argument(
            help="A CSV with row, column, pressure_kpa and resistance_ohm. Without it, measure now."
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The report and measurements go beside it.")
    ] = Path("calibration.json"),
    per: Annotated[Per, typer.Option(help="One curve for each.")] = Per.PAD,
    area_mm2: Annotated[
        float | None, typer.Option(min=0.01, help="Under the load, so that loads can be typed in g or N.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace existing files.")] = False,
    port: Port = None,
    sensor: SensorSetup = None,
    connect: Connect = PUBLISH,
) -> None:
    """Fit R = a·P^b from known loads, so that pressures are true kPa."""
    from tactiled.tools.calibration.run import calibrate

    calibrate(measurements, output, per.value, area_mm2, force, port, sensor, connect)
