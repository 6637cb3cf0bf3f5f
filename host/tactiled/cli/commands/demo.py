"""`tactile demo`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class DemoModel(StrEnum):
    PALM_SVM = "palm-svm"
    PALM_CNN = "palm-cnn"
    FINGERTIPS = "fingertips-desvm"


def command(
    model: Annotated[DemoModel, typer.Option(help="Also chooses the sensor.")] = DemoModel.PALM_SVM,
    touches: Annotated[int, typer.Option(min=0, help="How many to show; 0 goes on until Ctrl-C.")] = 10,
    studio: Annotated[
        bool, typer.Option("--studio", help="Open the web page, and press objects there.")
    ] = False,
    folder: Annotated[Path, typer.Option(help="Where the studio keeps what is taught.")] = Path(
        "demo-recordings"
    ),
    http_port: Annotated[int, typer.Option(min=0, max=65535, help="Of the studio; 0 takes a free one.")] = 0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Recognise simulated objects on a simulated sensor, with no hardware."""
    from tactiled.cli import demonstration

    with demonstration.running(model.value, seed) as (hand, endpoint):
        if studio:
            demonstration.open_studio(hand, endpoint, folder, http_port, seed)
        else:
            demonstration.show_touches(hand, endpoint, touches, seed)
