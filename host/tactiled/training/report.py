"""What an evaluation found, apart from how it is shown."""

from collections.abc import Sequence
from typing import Literal

import msgspec

VERSION = 1


class Table(msgspec.Struct, tag="table", tag_field="kind"):
    title: str
    columns: list[str]
    rows: list[list[str | int | float]]
    caption: str = ""


class Confusion(msgspec.Struct, tag="confusion", tag_field="kind"):
    title: str
    labels: list[str]
    counts: list[list[int]]  #: [true][answered]
    caption: str = ""


class Chart(msgspec.Struct, tag="chart", tag_field="kind"):
    title: str
    x_label: str
    y_label: str
    #: Numbers make an axis; text makes evenly spaced categories.
    x: Sequence[float | str]
    series: dict[str, list[float]]
    style: Literal["lines", "points", "bars"] = "lines"
    caption: str = ""


Section = Table | Confusion | Chart


class Report(msgspec.Struct, kw_only=True):
    version: int = VERSION
    title: str
    #: Facts about the data and the run, such as "samples".
    about: dict[str, str | int]
    notes: list[str]
    sections: list[Section]


def cell_text(cell: str | int | float) -> str:
    return f"{cell:.2f}" if isinstance(cell, float) else str(cell)
