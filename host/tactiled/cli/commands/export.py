"""`tactile export`"""

from pathlib import Path
from typing import Annotated

import typer

from tactiled.cli.data_options import DataPaths, with_data_options
from tactiled.data.options import DataOptions
from tactiled.errors import DataError


@with_data_options
def command(
    data: DataPaths,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv or .npz file, or a new folder for PNG images.")
    ],
    per_touch: Annotated[
        bool, typer.Option("--per-touch", help="Only the frame of each touch that training would use.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    *,
    options: DataOptions,
) -> None:
    """Write recordings or other data as CSV, NPZ or images."""
    from tactiled.data import export
    from tactiled.data.load import stream
    from tactiled.data.samples import stream_samples

    read = stream_samples if per_touch else stream
    writer = {".csv": export.write_csv, ".npz": export.write_npz}.get(output.suffix.lower())
    if not writer and output.suffix:
        raise DataError(f"{output}: name a .csv or .npz file, or a folder without a suffix for PNG images.")
    if writer and output.exists() and not force:
        raise DataError(f"{output} exists. Choose another name, or pass --force to replace it.")
    if not writer and output.exists() and (output.is_file() or any(output.iterdir())):
        raise DataError(f"{output} exists. Name a new or empty folder for the images.")
    output.parent.mkdir(parents=True, exist_ok=True)
    if writer:
        count = writer(read(data, options), output)
    else:
        white = export.largest_value(read(data, options))
        count = export.write_images(read(data, options), output.resolve(), white)
    print(f"Wrote {count:,} frame{'s' * (count != 1)} to {output}.")
