import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tactiled.cli.data_options import DataPaths, with_data_options
from tactiled.data.options import DataOptions


@with_data_options
def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="An .onnx file from `tactile train`.")],
    data: DataPaths,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    explore: Annotated[
        str | None,
        typer.Option(metavar="sum|max", help="One answer for each run of samples with one label and group."),
    ] = None,
    scale: Annotated[
        float | None, typer.Option(help="kPa per unit of the training data, where that had no units.")
    ] = None,
    *,
    options: DataOptions,
) -> None:
    """Name the object in each frame, or in each touch where the data has touches."""
    from tactiled.cli import answers
    from tactiled.data.samples import stream_samples
    from tactiled.inference.model import Model

    loaded = Model(model)
    pieces = stream_samples(data, replace(options, likely_shape=loaded.card.shape))
    found = answers.predicted(loaded, pieces, scale)
    if explore is not None:
        found = answers.explored(found, explore)
    if as_json:
        answers.write_json(found, sys.stdout.buffer)
    else:
        answers.write_text(found, sys.stdout)
    sys.stdout.flush()
