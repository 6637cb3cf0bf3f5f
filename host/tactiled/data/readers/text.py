"""Delimited text: a frame a row, or grids, with or without a header and other columns."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from tactiled.data.dataset import Dataset
from tactiled.data.options import DataOptions, Shape
from tactiled.data.readers import tekscan
from tactiled.data.readers.cells import Numbers, find_delimiter, is_list, is_number, list_items, split
from tactiled.data.readers.columns import assign
from tactiled.data.readers.roles import in_seconds
from tactiled.data.readers.rows import COMMENT, Block, Line, Table, blocks
from tactiled.data.readers.shapes import LONGEST_SIDE, shape_of_matrix, shape_of_row
from tactiled.data.sources import Source
from tactiled.errors import DataError
from tactiled.inference import shape_text

#: The form of a table is judged on its first lines: at least this many, and this many cells.
_HEAD_LINES, _HEAD_CELLS = 6, 500


def read(source: Source, options: DataOptions) -> Iterator[Dataset]:
    with source.open() as file:
        is_tekscan = tekscan.is_tekscan(file.read(8192))
        file.seek(0)
        try:
            if is_tekscan:
                # Its header holds paths in the exporting computer's code page; nothing used is beyond ASCII.
                yield from tekscan.read(io.TextIOWrapper(file, "ascii", errors="ignore"))
            else:
                yield from _read_table(io.TextIOWrapper(file, options.encoding), options)
        except UnicodeError:
            raise DataError(
                "is not text in the expected encoding. "
                "Save it as CSV UTF-8, or pass --encoding cp1252 or utf-16."
            ) from None


def _read_table(file: io.TextIOWrapper, options: DataOptions) -> Iterator[Dataset]:
    rest = blocks(file)
    first = next(rest, Block(1, ""))
    table, body = _survey(list(islice(first.lines(), 2 * LONGEST_SIDE + 1)), options)
    shape = _frame_shape(table, body, options)
    rows_per_frame = math.prod(shape) // table.values_per_row
    held = np.empty((0, table.values_per_row), np.float32)
    for block in chain([first.from_line(body[0][0])], rest):
        values, cells = table.parse(block)
        if len(held):
            values = np.concatenate([held, values])
        whole = len(values) - len(values) % rows_per_frame
        held = values[whole:]
        if whole:
            yield _annotate(
                Dataset(values[:whole].reshape(-1, *shape), pads=table.columns.pads), cells, table
            )
    if len(held):
        raise DataError(
            f"{len(held)} rows are left over after the last {shape_text(shape)} frame. Check --shape."
        )


def _survey(head: list[Line], options: DataOptions) -> tuple[Table, list[Line]]:
    """The table's form, and the lines of `head` from its first row of data on."""
    uncommented = [text for _, text in head if not COMMENT.match(text)]
    delimiter = find_delimiter([text[:400] for text in uncommented[:3] + uncommented[3:][-5:]])
    rows, cell_count = [], 0
    for _, text in head:
        # NumPy writes its header as a comment.
        rows.append(split(text.removeprefix("# "), delimiter))
        cell_count += len(rows[-1])
        if cell_count > _HEAD_CELLS and len(rows) >= _HEAD_LINES:
            break
    counts = [
        0 if COMMENT.match(text) else _count_values(row) for (_, text), row in zip(head, rows, strict=False)
    ]
    usual = max(Counter(counts).items(), key=lambda pair: (pair[0] > 0, pair[0] * pair[1]), default=(0, 0))[0]
    if not usual:
        raise DataError("holds no rows of numbers.")
    first = next(place for place, count in enumerate(counts) if 2 * count > usual)
    titles = [row for row in rows[:first] if 2 * len(row) > len(rows[first]) and len(row) > 1]
    header = max(reversed(titles), key=lambda row: len(set(row)), default=None)
    if header is None and _is_numbered_header(rows[first]) and len(rows) > first + 1:
        header, first = rows[first], first + 1
    sample = [row for row, count in zip(rows[first:], counts[first:], strict=True) if 2 * count > usual]
    width = len(header) if header else Counter(map(len, sample)).most_common(1)[0][0]
    if header and all(len(row) == width + 1 for row in sample):  # R leaves its row names without a title.
        header, width = ["", *header], width + 1
    columns = assign(header, [row[:width] for row in sample], options)
    per_row = sum(
        len(list_items(c)) if is_list(c := "".join(sample[0][at : at + 1])) else 1 for at in columns.taxels
    )
    return Table(delimiter, header or [], width, columns, per_row, options.decimal), head[first:]


def _count_values(row: list[str]) -> int:
    return sum(is_number(cell) or (is_list(cell) and len(list_items(cell))) for cell in row)


def _is_numbered_header(row: list[str]) -> bool:
    """pandas heads the columns of an array 0, 1, 2, ..."""
    numbers = [cell for cell in row if is_number(cell)]
    return len(numbers) > 3 and any(
        numbers == [str(count) for count in range(start, start + len(numbers))] for start in (0, 1)
    )


def _frame_shape(table: Table, body: list[Line], options: DataOptions) -> Shape:
    if table.columns.shape:
        known = replace(options, likely_shape=table.columns.shape)
        return shape_of_row(table.values_per_row, known)
    if table.columns.roles or table.values_per_row != len(table.columns.taxels):
        return shape_of_row(table.values_per_row, options)
    body = [line for line in body if not COMMENT.match(line[1])]
    breaks = [place for place in range(1, len(body)) if body[place][0] > body[place - 1][0] + 1]
    heights = {end - start for start, end in pairwise([0, *breaks])}
    block = heights.pop() if len(heights) == 1 else 1
    regular = block > 1 and (len(body) - breaks[-1] == block or len(body) > 2 * LONGEST_SIDE)
    return shape_of_matrix(len(body), table.values_per_row, options, block if regular else None)


def _annotate(piece: Dataset, cells: dict[str, list[str]], table: Table) -> Dataset:
    notes: dict[str, Any] = {}
    for role, column in cells.items():
        if role == "times":
            place = table.columns.roles[role]
            notes[role] = _seconds(column, "".join(table.header[place : place + 1]), table.numbers)
        elif role == "units":
            if len({cell.lower() for cell in set(column)}) > 1:
                raise DataError("its rows are in different units. Convert them to one.")
            notes[role] = column[0] or None
        else:
            # An apostrophe keeps a spreadsheet from running a cell as a formula; it is not part of the text.
            meant = {cell: re.sub(r"^'(?='*[=+@-])", "", cell) for cell in set(column)}
            notes[role] = np.array([meant[cell] for cell in column])
    return replace(piece, **notes)


def _seconds(column: list[str], name: str, numbers: Numbers) -> np.ndarray:
    if numbers.decimal == ".":
        with suppress(ValueError):
            return in_seconds(np.array(list(map(float, column))), name)
    try:
        return in_seconds(np.array([numbers.parse(cell) for cell in column]), name)
    except ValueError:
        import pandas as pd

        # Only differences within a touch matter, so the order of day and month does not.
        stamps = pd.to_datetime(pd.Series(column), format="mixed", utc=True, errors="coerce")
        if stamps.isna().any():
            raise DataError(
                f"{column[int(stamps.isna().argmax())]!r} in its time column is not a time."
            ) from None
        return (stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
