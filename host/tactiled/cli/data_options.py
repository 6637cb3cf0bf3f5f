"""The options of every command that takes DATA, declared once."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from tactiled.cli.option_group import Group, with_options
from tactiled.data.options import DataOptions, parse_shape
from tactiled.errors import DataError

DataPaths = Annotated[
    list[Path],
    typer.Argument(
        metavar="DATA...",
        help="Recordings; NPZ, NPY, MAT, HDF5, CSV or Tekscan files; images; or folders or zips of them.",
    ),
]

_OPTIONS: Group = {
    "shape": (str, "HxW", "Shape of a frame, such as 16x16, or 5x5x5 with pads first."),
    "label_from": (
        str,
        "SOURCE",
        "A column or array; 'folder'; 'file'; or a pattern for file names, such as '{group}_{label}_*'.",
    ),
    "group_from": (str, "SOURCE", "What must not straddle a split: a column, 'folder', 'file' or 'none'."),
    "values": (str, "NAMES", "The array, or the columns ('3-258', 'taxel*'), that hold the frames."),
    "units": (str, "UNIT", "Unit of files that state none, such as kPa, psi or mmHg."),
    "invert": (float, "FULL_SCALE", "Pressure lowers the reading: use FULL_SCALE minus the reading."),
    "decimal": (str, "MARK", "Decimal mark of text files: '.' or ','."),
    "encoding": (str, "NAME", "Encoding of text files, such as cp1252 or utf-16.  [default: UTF-8]"),
    "sensor": (str, "PRESET|FILE", "Recompute recordings with this calibration and orientation."),
}


def with_data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's parameter `options: DataOptions` by the options that fill it."""
    return with_options(command, "options", _OPTIONS, _checked)


def _checked(**given: Any) -> DataOptions:
    if "shape" in given:
        given["shape"] = parse_shape(given["shape"])
    if given.get("decimal", ".") not in (".", ","):
        raise DataError("--decimal takes '.' or ','.")
    try:
        codecs.lookup(given.get("encoding", "utf-8"))
    except LookupError:
        raise DataError(f"no encoding is called {given['encoding']!r}. Try cp1252 or utf-16.") from None
    return DataOptions(**given)
