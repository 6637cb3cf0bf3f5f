"""What a user can say about data that does not describe itself."""

import logging
import re
from dataclasses import dataclass
from functools import cache

from tactiled.errors import DataError

Shape = tuple[int, int, int]


@dataclass(frozen=True)
class DataOptions:
    shape: Shape | None = None
    #: Tried where a file leaves its shape open, such as that of the model that will see it.
    likely_shape: Shape | None = None
    #: A column or array, "folder", "file", or a pattern over the file's name.
    label_from: str | None = None
    group_from: str | None = None
    #: The columns, or the array, that hold the frames.
    values: str | None = None
    units: str | None = None
    #: The full-scale reading of a sensor whose readings fall under pressure.
    invert: float | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    #: A preset or settings file with which to recompute recordings.
    sensor: str | None = None
    #: Lets a recording stop recomputing a touch once its grasp has settled.
    grasps_only: bool = False


def parse_shape(text: str) -> Shape:
    if not re.fullmatch(r"\s*0*[1-9]\d*(\s*[x×,]\s*0*[1-9]\d*){1,2}\s*", text, re.IGNORECASE):
        raise DataError(
            f"{text!r} is not a shape. Write rows x columns as 16x16, or with pads first as 5x5x5."
        )
    *pads, height, width = map(int, re.findall(r"\d+", text))
    return (pads[0] if pads else 1, height, width)


@cache
def note(text: str) -> None:
    """Tells the user, once, what was assumed."""
    logging.getLogger("tactiled.data").warning("note: %s", text)
