"""Cuts lines of text into cells and cells into numbers, however the locale or spreadsheet wrote them."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass

from tactiled.errors import DataError

_NUMBER = re.compile(r"'?[+−-]?(\d[\d.,'’ \xa0\u202f]*|[.,]\d+)([eE][+-]?\d+)?|[+-]?(nan|inf)", re.IGNORECASE)
_GROUPED = {mark: re.compile(rf"[+−-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_GROUP_GAP = re.compile(r"(?<=\d)['’ \xa0\u202f](?=\d{3}(\D|$))")
_LIST = re.compile(r"[\[(][\d\s.,eE+-]*[\])]")
_OTHER_MARK = {".": ",", ",": "."}


def is_number(cell: str) -> bool:
    return cell.isdigit() or _NUMBER.fullmatch(cell) is not None


def is_list(cell: str) -> bool:
    """ROS and pandas write an array into one cell."""
    return cell.startswith(("[", "(")) and _LIST.fullmatch(cell) is not None


def list_items(cell: str) -> list[str]:
    return cell[1:-1].replace(",", " ").split()


def split(line: str, delimiter: str | None) -> list[str]:
    """Without the empty cells at the end. No delimiter means any run of blanks."""
    if '"' not in line:
        cells = line.split(delimiter)
    else:
        cells = next(csv.reader([line.strip("\r\n")], delimiter=delimiter or " ", skipinitialspace=True))
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_delimiter(lines: list[str]) -> str | None:
    """The one that cuts the most lines into values. A comma may be a decimal mark, so it loses a tie."""

    def score(delimiter: str | None) -> int:
        rows = [split(line, delimiter) for line in lines]
        return sum(len(row) > 1 and any(map(_is_value, row)) for row in rows)

    return max(("\t", ";", "|", ",", None), key=score)


def _is_value(cell: str) -> bool:
    return (is_number(cell) and " " not in cell and cell.count(",") + cell.count(".") < 3) or is_list(cell)


def decimal_mark(cells: Iterable[str], delimiter: str | None) -> str | None:
    """None if no cell has one."""
    doubtful = None
    for cell in cells:
        marks = [mark for mark in ".," if mark in cell]
        if marks and is_number(cell):
            last = max(marks, key=cell.rfind)
            if cell.count(last) > 1:
                return _OTHER_MARK[last]
            # Only the locales that set values apart by semicolons write thousands with a point.
            if not _GROUPED[last].fullmatch(cell) or (last == "." and delimiter != ";"):
                return last
            doubtful = cell
    if doubtful:
        raise DataError(
            f"{doubtful} could be a fraction or a number in the thousands. Pass --decimal . or --decimal ,"
        )
    return None


@dataclass(frozen=True)
class Numbers:
    decimal: str

    def parse(self, cell: str) -> float:
        """Raises ValueError for anything but a number in this style."""
        text = _GROUP_GAP.sub("", cell.removeprefix("'")).replace("−", "-")
        whole, mark, fraction = text.partition(self.decimal)
        thousands = _OTHER_MARK[self.decimal]
        if (
            thousands in fraction
            or "_" in text
            or (thousands in whole and not _GROUPED[thousands].fullmatch(whole))
        ):
            raise ValueError(cell)
        return float(whole.replace(thousands, "") + "." * len(mark) + fraction)
