"""Tekscan's ASCII movies: a header of keys, then numbered frames, with B outside the sensor's outline."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from tactiled.data.dataset import Dataset
from tactiled.data.readers import MAX_TAXELS
from tactiled.errors import DataError

_PADDING = ' \t\r\n,;"\xa0'


def is_tekscan(start: bytes) -> bool:
    return b"DATA_TYPE" in start and b"ASCII_DATA" in start


def read(text: Iterable[str]) -> Iterator[Dataset]:
    lines = ((number, kept) for number, line in enumerate(text, 1) if (kept := line.strip(_PADDING)))
    header: dict[str, str] = {}
    for _, line in lines:
        key, *value = line.split(maxsplit=1)
        if key == "ASCII_DATA":
            break
        header.setdefault(key, "".join(value))
    try:
        height, width = int(header["ROWS"]), int(header["COLS"])
        period_s = float(header.get("SECONDS_PER_FRAME", "0").replace(",", "."))
    except (KeyError, ValueError):
        raise DataError("its Tekscan header lacks a number after ROWS or COLS. Export it again.") from None
    if not 0 < height * width <= MAX_TAXELS:
        raise DataError(f"its Tekscan header says {height}x{width}; a frame has 1 to 512x512 values.")
    units = header.get("UNITS")
    rows: list[str] = []
    frame = count = 0
    for number, line in lines:
        if line.startswith("@@"):
            break
        if title := re.match(r"Frame\s+(\d+)", line, re.IGNORECASE):
            if rows:
                break
            frame = int(title[1]) - 1
            continue
        # Where the decimal mark is a comma, values are set apart by semicolons or tabs.
        rows.append(re.sub("[;\t]", ",", line.replace(",", ".")) if ";" in line or "\t" in line else line)
        if len(rows) == height:
            values = _grid(rows, width, number)
            yield Dataset(values[None, None], times=np.array([frame * period_s]), units=units)
            rows, frame, count = [], frame + 1, count + 1
    if rows:
        raise DataError(f"frame {frame + 1} has {len(rows)} of its {height} rows. Export the movie again.")
    first, last = header.get("START_FRAME", ""), header.get("END_FRAME", "")
    if first.isdigit() and last.isdigit() and count < int(last) - int(first) + 1:
        raise DataError(f"its header lists frames {first} to {last}, but it holds {count}. Export it again.")


def _grid(rows: list[str], width: int, last_line: int) -> np.ndarray:
    try:
        values = np.loadtxt([row.replace("B", "0") for row in rows], np.float32, delimiter=",", ndmin=2)
        return values.reshape(len(rows), width)
    except ValueError:
        raise DataError(
            f"the frame that ends on line {last_line} is not {len(rows)} rows of {width} numbers. "
            "Export it again."
        ) from None
