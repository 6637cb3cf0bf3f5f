"""Turns blocks of a table's text into numbers, once its form is known."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from tactiled.arrays import Floats
from tactiled.data.options import note
from tactiled.data.readers import MAX_TAXELS
from tactiled.data.readers.cells import Numbers, decimal_mark, is_list, list_items, split
from tactiled.data.readers.columns import Columns
from tactiled.errors import DataError

#: A line's number in its file, and its text.
Line = tuple[int, str]
#: The taxels' values, and the cells of each other column that is used.
Parsed = tuple[Floats, dict[str, list[str]]]

BLOCK_CHARACTERS = 1 << 23
#: For less than this, importing pandas costs more than it saves.
PANDAS_CHARACTERS = 1 << 19
MAX_LINE = 32 * MAX_TAXELS
COMMENT = re.compile(r"\s*(#(\s|$)|//|```|sep=.\s*$)")
_NOT_BLANK = re.compile(r'[^\s,;|"\x1a]')
_TOTAL = re.compile(r'[",;\t ]*((grand )?totals?|sum|average|mean):?[",;\t]', re.IGNORECASE)
_OPEN_QUOTE = re.compile(r'(^|[,;\t])"[^"]*$')


class Block(NamedTuple):
    first_line: int
    text: str

    def lines(self) -> Iterator[Line]:
        """Without the blank ones. A quoted line break becomes a space."""
        pending, start = "", 0
        for number, match in enumerate(re.finditer(r"(.*)\n?", self.text), self.first_line):
            line, start, pending = pending + match[1], start if pending else number, ""
            if _leaves_quote_open(line):
                pending = line + " "
                if len(pending) > MAX_LINE // 64:
                    break
            elif _NOT_BLANK.search(line):
                yield start, line
        if pending:
            raise DataError(f"the quote in {pending[:40]!r} is never closed. Close it.")

    def from_line(self, number: int) -> "Block":
        return Block(number, self.text.split("\n", number - self.first_line)[-1])


def _leaves_quote_open(line: str) -> bool:
    return '"' in line and line.count('"') % 2 == 1 and _OPEN_QUOTE.search(line) is not None


def blocks(file: io.TextIOWrapper) -> Iterator[Block]:
    """Each ends with a whole row."""
    number = 1
    while text := file.read(BLOCK_CHARACTERS):
        text += (end := file.readline(MAX_LINE))
        if len(end) == MAX_LINE:
            raise DataError(f"a line after line {number - 1} is too long to be a frame.")
        if _leaves_quote_open(text[text.rfind("\n", 0, -1) + 1 :]):
            text += file.readline(MAX_LINE)
        if "\0" in text:
            raise UnicodeError
        yield Block(number, text)
        number += text.count("\n")


@dataclass
class Table:
    delimiter: str | None
    header: list[str]
    width: int
    columns: Columns
    values_per_row: int
    #: None until a number shows it: a file may begin with nothing but zeros.
    decimal: str | None

    @property
    def numbers(self) -> Numbers:
        return Numbers(self.decimal or ".")

    def parse(self, block: Block) -> Parsed:
        body, _, last = block.text.rstrip('\n\t ,;"').rpartition("\n")
        if (total := _TOTAL.match(last)) and f"\n{total[0]}" not in f"\n{body}":
            note(f"left out a last row called {total[1]}.")
            block = Block(block.first_line, body)
        self.decimal = self.decimal or decimal_mark(self._marked_cells(block), self.delimiter)
        if len(block.text) > PANDAS_CHARACTERS and self.values_per_row == len(self.columns.taxels):
            with suppress(ValueError, LookupError):
                return self._parse_regular(block.text)
        rows = [
            (number, split(text, self.delimiter)) for number, text in block.lines() if not COMMENT.match(text)
        ]
        # A header is repeated where files were joined.
        rows = [(number, cells) for number, cells in rows if cells and cells != self.header]
        values = np.array([self._values(*row) for row in rows], np.float32).reshape(-1, self.values_per_row)
        roles = self.columns.roles.items()
        return values, {role: ["".join(cells[at : at + 1]) for _, cells in rows] for role, at in roles}

    def _marked_cells(self, block: Block) -> Iterator[str]:
        comma = '"' if self.delimiter == "," else ","
        if "." not in block.text and comma not in block.text:
            return
        used = [*self.columns.taxels, *(at for role, at in self.columns.roles.items() if role == "times")]
        marked = (
            text for _, text in block.lines() if ("." in text or comma in text) and not COMMENT.match(text)
        )
        for text in islice(marked, 200):
            cells = split(text, self.delimiter)
            yield from (cells[at] for at in used if at < len(cells))

    def _parse_regular(self, text: str) -> Parsed:
        """Raises ValueError or LookupError for anything unusual, which is then read line by line."""
        import pandas as pd

        roles = self.columns.roles
        table = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=self.delimiter or r"\s+",
            decimal=self.numbers.decimal,
            header=None,
            converters=dict.fromkeys(roles.values(), str.strip),
            na_filter=False,
            skipinitialspace=self.delimiter != "\t",
            low_memory=False,
        )
        taxels = table[self.columns.taxels]
        if any(kind.kind not in "if" for kind in taxels.dtypes) or table.iloc[:, self.width :].ne("").any(
            axis=None
        ):
            raise ValueError
        values = taxels.to_numpy(np.float32)
        if not np.isfinite(values).all() or text.startswith("#") or "\n#" in text:
            raise ValueError
        return values, {role: table[at].tolist() for role, at in roles.items()}

    def _values(self, number: int, cells: list[str]) -> list[float]:
        if len(cells) > self.width or len(cells) <= max(self.columns.taxels):
            raise DataError(
                f"line {number} has {len(cells)} cells where the others have {self.width}. "
                "Correct or delete it."
            )
        if self.decimal != "," and self.values_per_row == len(self.columns.taxels):
            with suppress(ValueError):
                values = [float(cells[place]) for place in self.columns.taxels]
                if abs(sum(values)) < 3e38:
                    return values
        values = [value for place in self.columns.taxels for value in self._cell(cells[place], number, place)]
        if len(values) != self.values_per_row:
            raise DataError(
                f"line {number} has {len(values)} values, not {self.values_per_row}. Correct or delete it."
            )
        return values

    def _cell(self, cell: str, line: int, place: int) -> list[float]:
        with suppress(ValueError):
            values = [*map(float, list_items(cell))] if is_list(cell) else [self.numbers.parse(cell)]
            if abs(sum(values)) < 3e38:
                return values
        what = f"{cell[:40]!r} is not a number" if cell else "the cell is empty"
        raise DataError(
            f"line {line}, column {place + 1}: {what}. Correct it, or leave the column out with --values."
        )
