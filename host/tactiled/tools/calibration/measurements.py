"""Resistances under known loads, and the CSV file that holds them."""

import csv
import itertools
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tactiled.errors import DataError

MAX_BYTES = 20_000_000
REQUIRED = ("row", "column", "pressure_kpa", "resistance_ohm")


class Measurement(NamedTuple):
    """A place in the published picture, counted from 0. The order of measurements is the order of loading."""

    pad: int
    row: int
    column: int
    pressure_kpa: float
    resistance_ohm: float


def append_measurements(path: Path, measurements: Iterable[Measurement]) -> None:
    with path.open("a", newline="") as file:
        csv.writer(file).writerows([*([] if file.tell() else [Measurement._fields]), *measurements])


def read_measurements(path: Path, shape: tuple[int, int, int]) -> list[Measurement]:
    if path.stat().st_size > MAX_BYTES:
        raise DataError(f"{path}: over {MAX_BYTES // 10**6} MB, which is too much to be a calibration.")
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text. Save it as CSV UTF-8.") from None
    start, delimiter, header = _find_header(path, lines)
    # Where commas separate, a point is surely decimal. Elsewhere either mark may group thousands.
    ambiguous = re.compile(r"[1-9]\d{0,2},\d{3}" if delimiter == "," else r"[1-9]\d{0,2}[,.]\d{3}")
    rows = enumerate(csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True), start + 1)
    try:
        found = [
            _parse(header, cells, shape, ambiguous, f"{path}, line {number}")
            for number, cells in rows
            if "".join(cells).strip()
        ]
    except csv.Error as error:
        raise DataError(f"{path}: not CSV ({error}).") from None
    return [measurement for measurement in found if measurement]


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """Its line number, the delimiter, and its names, so that "Pressure (kPa)" is pressure_kpa."""
    for (number, line), delimiter in itertools.product(enumerate(lines[:50], 1), ",;\t|"):
        header = [re.sub(r"\W+", "_", cell.lower()).strip("_") for cell in line.split(delimiter)]
        if set(header) >= set(REQUIRED):
            if any(header.count(name) > 1 for name in Measurement._fields):
                raise DataError(f"{path}, line {number}: a column is named twice.")
            return number, delimiter, header
    raise DataError(f"{path}: no header names the columns {', '.join(REQUIRED)}.")


def _parse(
    header: list[str], cells: list[str], shape: tuple[int, int, int], ambiguous: re.Pattern[str], where: str
) -> Measurement | None:
    """None for a row with no load, which says nothing of the curve."""
    if "".join(cells[len(header) :]).strip():
        raise DataError(f"{where}: more values than the header has names. Is there a comma inside a number?")
    named = {"pad": "0"} | dict(zip(header, cells, strict=False))
    values = {}
    for name in Measurement._fields:
        text = named.get(name, "").strip()
        if ambiguous.fullmatch(text):
            raise DataError(
                f"{where}: the mark in {name} {text} could be decimal or thousands. Write it without."
            )
        try:
            values[name] = float(text.replace(",", "."))
        except ValueError:
            raise DataError(f"{where}: {name} is {text!r}, which is not a plain number.") from None
        if name == "pressure_kpa" and values[name] == 0:
            return None
    for name, size in zip(("pad", "row", "column"), shape, strict=True):
        if values[name] not in range(size):
            raise DataError(f"{where}: {name} {values[name]:g} is not 0 to {size - 1}. Is --sensor right?")
    pad, row, column, pressure, resistance = values.values()
    if not (0 < pressure < math.inf and 0 < resistance < math.inf):
        raise DataError(f"{where}: pressure and resistance must be above zero.")
    return Measurement(int(pad), int(row), int(column), pressure, resistance)
