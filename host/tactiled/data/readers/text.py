"""Delimited text: a frame a row, or grids, with or without a header and other columns."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from tactiled.data.dataset import Dataset
from tactiled.data.options import DataOptions, Shape
from tactiled.data.readers import MAX_TAXELS, tekscan
from tactiled.data.readers.cells import Numbers, find_delimiter, is_list, is_number, list_items, split
from tactiled.data.readers.columns import Columns, assign
from tactiled.data.readers.roles import in_seconds
from tactiled.data.readers.shapes import LONGEST_SIDE, shape_of_matrix, shape_of_row
from tactiled.data.sources import Source
from tactiled.errors import DataError
from tactiled.inference import shape_text

#: A line's number in its file, and its text.
Line = tuple[int, str]
_PIECE_CHARACTERS = 1 << 22
_MAX_LINE = 32 * MAX_TAXELS
_HEAD_CELLS = 20_000
_NOT_BLANK = re.compile(r'[^\s,;|"\x1a]')
_COMMENT = re.compile(r"\s*(#(\s|$)|//|```|sep=.\s*$)")


def read(source: Source, options: DataOptions) -> Iterator[Dataset]:
    with source.open() as file:
        is_tekscan = tekscan.is_tekscan(file.read(8192))
        file.seek(0)
        try:
            if is_tekscan:
                # Its header holds paths in the exporting computer's code page; nothing used is beyond ASCII.
                yield from tekscan.read(io.TextIOWrapper(file, "ascii", errors="ignore"))
            else:
                yield from _read_table(_lines(io.TextIOWrapper(file, options.encoding)), options)
        except UnicodeError:
            raise DataError(
                "is not text in the expected encoding. "
                "Save it as CSV UTF-8, or pass --encoding cp1252 or utf-16."
            ) from None


def _lines(text: io.TextIOWrapper) -> Iterator[Line]:
    pending = ""
    for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE), ""), 1):
        line, pending = pending + line, ""
        if len(line) >= _MAX_LINE:
            raise DataError(
                f"line {number} is too long for a frame, or follows a quote that is never closed."
            )
        if "\0" in line:
            raise UnicodeError
        if line.count('"') % 2 and re.search(r'(^|[,;\t])"[^"]*$', line):
            pending = line.rstrip("\n") + " "
        elif _NOT_BLANK.search(line):
            yield number, line
    if pending:
        raise DataError("a quote is opened and never closed. Close it.")


@dataclass(frozen=True)
class _Table:
    delimiter: str | None
    header: list[str]
    width: int
    columns: Columns
    numbers: Numbers
    values_per_row: int

    def parse(self, lines: list[Line]) -> tuple[np.ndarray, dict[str, Any]]:
        """The taxels' values, and the cells of each other column that is used."""
        try:
            return self._parse_plain(lines)
        except ValueError:
            rows = [(number, split(text, self.delimiter)) for number, text in lines]
            rows = [(number, cells) for number, cells in rows if self._is_data(cells)]
            values = np.array([self._values(*row) for row in rows], np.float32).reshape(
                -1, self.values_per_row
            )
            roles = self.columns.roles.items()
            return values, {role: ["".join(cells[at : at + 1]) for _, cells in rows] for role, at in roles}

    def _parse_plain(self, lines: list[Line]) -> tuple[np.ndarray, dict[str, Any]]:
        """Twenty times faster than cell by cell, for lines in which nothing is unusual."""
        texts = [text.rstrip(f" \n{self.delimiter or ''}") for _, text in lines]
        for text in texts:
            count = text.count(self.delimiter) + 1 if self.delimiter else len(text.split())
            if count > self.width and len(split(text, self.delimiter)) > self.width:
                raise ValueError
        if self.numbers.decimal == "," or self.values_per_row != len(self.columns.taxels):
            raise ValueError
        roles = self.columns.roles
        fields = np.dtype(
            [("values", np.float32, (self.values_per_row,)), *((role, object) for role in roles)]
        )
        used = [*self.columns.taxels, *roles.values()]
        table = np.loadtxt(texts, fields, None, self.delimiter, usecols=used, quotechar='"', ndmin=1)
        if not np.isfinite(table["values"]).all():
            raise ValueError
        return table["values"], {role: [cell.strip() for cell in table[role]] for role in roles}

    def _is_data(self, cells: list[str]) -> bool:
        """A header is repeated where files were joined."""
        return cells != self.header and not _COMMENT.match(cells[0] + " " if cells else "# ")

    def _values(self, number: int, cells: list[str]) -> list[float]:
        if len(cells) > self.width or len(cells) <= max(self.columns.taxels):
            raise DataError(
                f"line {number} has {len(cells)} cells where the others have {self.width}. "
                "Correct or delete it."
            )
        values = []
        for place in self.columns.taxels:
            cell = cells[place]
            try:
                found = [*map(float, list_items(cell))] if is_list(cell) else [self.numbers.parse(cell)]
                if not all(abs(value) < 3e38 for value in found):
                    raise ValueError
            except ValueError:
                what = f"{cell[:40]!r} is not a number" if cell else "the cell is empty"
                raise DataError(
                    f"line {number}, column {place + 1}: {what}. "
                    "Correct it, or leave the column out with --values."
                ) from None
            values += found
        if len(values) != self.values_per_row:
            raise DataError(
                f"line {number} has {len(values)} values, not {self.values_per_row}. Correct or delete it."
            )
        return values


def _read_table(lines: Iterator[Line], options: DataOptions) -> Iterator[Dataset]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line[1])
        if len(head) > 2 * LONGEST_SIDE or (size > 20 * _HEAD_CELLS and len(head) > 12):
            break
    table, body = _survey(head, options)
    shape = _frame_shape(table, body, options)
    rows_per_frame = math.prod(shape) // table.values_per_row
    held = np.empty((0, table.values_per_row), np.float32)
    for piece in _pieces(chain(body, lines)):
        values, cells = table.parse(piece)
        if len(held):
            values = np.concatenate([held, values])
        whole = len(values) - len(values) % rows_per_frame
        held = values[whole:]
        if whole:
            yield _annotate(Dataset(values[:whole].reshape(-1, *shape)), cells, table)
    if len(held):
        raise DataError(
            f"{len(held)} rows are left over after the last {shape_text(shape)} frame. Check --shape."
        )


def _survey(head: list[Line], options: DataOptions) -> tuple[_Table, list[Line]]:
    """The table's form, and the lines of `head` from its first row of data on."""
    uncommented = [text for _, text in head if not _COMMENT.match(text)]
    delimiter = find_delimiter([text[:400] for text in uncommented[:3] + uncommented[3:][-5:]])
    rows, cell_count = [], 0
    for _, text in head:
        # NumPy writes its header as a comment.
        rows.append(split(text.removeprefix("# "), delimiter))
        cell_count += len(rows[-1])
        if cell_count > _HEAD_CELLS and len(rows) > 12:
            break
    counts = [
        0 if _COMMENT.match(text) else _count_values(row) for (_, text), row in zip(head, rows, strict=False)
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
    used = [*columns.taxels, *(place for role, place in columns.roles.items() if role == "times")]
    cells = (row[place] for row in sample for place in used if place < len(row))
    per_row = sum(
        len(list_items(c)) if is_list(c := "".join(sample[0][at : at + 1])) else 1 for at in columns.taxels
    )
    numbers = Numbers.of(cells, delimiter, options.decimal)
    return _Table(delimiter, header or [], width, columns, numbers, per_row), head[first:]


def _count_values(row: list[str]) -> int:
    return sum(is_number(cell) or (is_list(cell) and len(list_items(cell))) for cell in row)


def _is_numbered_header(row: list[str]) -> bool:
    """pandas heads the columns of an array 0, 1, 2, ..."""
    numbers = [cell for cell in row if is_number(cell)]
    return len(numbers) > 3 and any(
        numbers == [str(count) for count in range(start, start + len(numbers))] for start in (0, 1)
    )


def _frame_shape(table: _Table, body: list[Line], options: DataOptions) -> Shape:
    if table.columns.shape:
        known = replace(options, likely_shape=table.columns.shape)
        return shape_of_row(table.values_per_row, known)
    if table.columns.roles or table.values_per_row != len(table.columns.taxels):
        return shape_of_row(table.values_per_row, options)
    body = [line for line in body if not _COMMENT.match(line[1])]
    breaks = [place for place in range(1, len(body)) if body[place][0] > body[place - 1][0] + 1]
    heights = {end - start for start, end in pairwise([0, *breaks])}
    block = heights.pop() if len(heights) == 1 else 1
    regular = block > 1 and (len(body) - breaks[-1] == block or len(body) > 2 * LONGEST_SIDE)
    return shape_of_matrix(len(body), table.values_per_row, options, block if regular else None)


def _pieces(lines: Iterable[Line]) -> Iterator[list[Line]]:
    piece, size = [], 0
    for line in lines:
        piece.append(line)
        size += len(line[1])
        if size > _PIECE_CHARACTERS:
            yield piece
            piece, size = [], 0
    if piece:
        yield piece


def _annotate(piece: Dataset, cells: dict[str, list[str]], table: _Table) -> Dataset:
    notes: dict[str, Any] = {}
    for role, column in cells.items():
        if role == "times":
            place = table.columns.roles[role]
            notes[role] = _seconds(column, "".join(table.header[place : place + 1]), table.numbers)
        elif role == "units":
            if len({cell.lower() for cell in column}) > 1:
                raise DataError("its rows are in different units. Convert them to one.")
            notes[role] = column[0] or None
        else:
            # An apostrophe keeps a spreadsheet from running a cell as a formula; it is not part of the text.
            notes[role] = np.array(
                [re.sub(r"^'(?='*[=+@-])", "", cell) if "'" in cell else cell for cell in column]
            )
    return replace(piece, **notes)


def _seconds(column: list[str], name: str, numbers: Numbers) -> np.ndarray:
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
