"""Decides, from a table's header and first rows, which columns are taxels and how they are laid out."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise

from tactiled.data.naming import names_a_column
from tactiled.data.options import DataOptions, Shape, note
from tactiled.data.readers.cells import is_list, is_number, list_items
from tactiled.data.readers.roles import find_roles
from tactiled.errors import DataError

_DIGITS = re.compile(r"\d+")
_CLOCK = re.compile(r"\d:\d\d|\d[-/.]\d+[-/.]\d")


@dataclass(frozen=True)
class Columns:
    taxels: list[int]
    #: A Dataset's field, and the column that fills it.
    roles: dict[str, int]
    #: Where the header or the cells give it.
    shape: Shape | None
    #: The families of headings, such as thumb_#, in the order in which they became pads.
    pads: tuple[str, ...] | None = None


def assign(header: list[str] | None, rows: list[list[str]], options: DataOptions) -> Columns:
    width = max(len(row) for row in [header or [], *rows])
    names = (header or []) + [""] * (width - len(header or []))
    columns = list(zip(*(row + [""] * (width - len(row)) for row in rows), strict=True))
    numeric = [place for place, cells in enumerate(columns) if _mostly_numbers(cells)]
    roles = find_roles(names, options)
    for role, choice in (("labels", options.label_from), ("groups", options.group_from)):
        if choice and names_a_column(choice) and role not in roles:
            if not (choice.isdigit() and 0 < int(choice) <= width):
                listed = ", ".join(filter(None, names[:8])) or f"1 to {width}"
                raise DataError(f"has no column {choice!r}. Give a name or number from: {listed}.")
            roles[role] = int(choice) - 1
    free = [place for place in range(width) if place not in roles.values() and any(columns[place])]
    lists = [place for place in free if is_list(columns[place][0])]
    numbers = sorted(set(free).intersection(numeric))
    if options.values:
        taxels = _chosen(options.values, names)
    elif lists:
        taxels = lists
    elif header:
        taxels = _numbered_alike(
            names, [place for place in range(width) if place not in roles.values()], numbers
        )
    else:
        taxels = numbers
        if "times" not in roles and _starts_with_clock(columns, taxels, options):
            roles["times"], *taxels = taxels
        elif taxels and (stray := set(range(taxels[0], taxels[-1])) - {*taxels, *roles.values()}):
            taxels = sorted({*taxels, *(place for place in stray if any(columns[place]))})
    if not taxels:
        raise DataError("has no columns of numbers. Name those that hold the taxels with --values.")

    words = sorted(set(free) - {*numeric, *lists, *taxels})
    clocks = [place for place in words if _CLOCK.search(columns[place][0])]
    words = [place for place in words if place not in clocks]
    if clocks and "times" not in roles:
        roles["times"] = clocks[-1]
    if len(words) == 1 and not lists and options.label_from is None:
        roles.setdefault("labels", words[0])
    unused = sorted(set(free) - {*taxels, *roles.values()})
    if ignored := [names[place] for place in unused if names[place]][:5]:
        note(
            f"left out columns such as {', '.join(ignored)}; "
            "--values, --label-from and --group-from use them."
        )
    if set(taxels) <= set(lists):
        lengths = {len(list_items(columns[place][0])) for place in taxels}
        shape = (len(taxels), 1, lengths.pop()) if len(lengths) == 1 and len(taxels) > 1 else None
        return Columns(taxels, roles, shape)
    order, shape = _layout([names[place] for place in taxels])
    pads = tuple(dict.fromkeys(_family(names[place]) for place in taxels))
    if shape is None or len(pads) == 1:
        return Columns([taxels[place] for place in order], roles, shape)
    note(f"took the pads in the order of their columns: {', '.join(pads)}.")
    return Columns([taxels[place] for place in order], roles, shape, pads)


def _mostly_numbers(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * sum(map(is_number, filled)) > len(filled)


def _chosen(choice: str, names: list[str]) -> list[int]:
    places: list[int] = []
    for item in map(str.strip, choice.split(",")):
        if (span := re.fullmatch(r"(\d+)(?:-(\d+))?", item)) and 0 < int(span[2] or span[1]) <= len(names):
            found = list(range(max(int(span[1]), 1) - 1, int(span[2] or span[1])))
        else:
            found = [place for place, name in enumerate(names) if fnmatchcase(name.lower(), item.lower())]
        if not found:
            raise DataError(f"--values {item!r} matches none of its {len(names)} columns.")
        places += found
    return places


def _family(name: str) -> str:
    return _DIGITS.sub("#", name.lower())


def _numbered_alike(names: list[str], free: list[int], numbers: list[int]) -> list[int]:
    """Taxels come in numbered families; `slipped` or `temperature` beside them is not one."""
    sizes = Counter(_family(names[place]) for place in numbers if _DIGITS.search(names[place]))
    largest = max(sizes.values(), default=0)
    families = {family for family, size in sizes.items() if size > 1 and 4 * size >= largest}
    if families:
        return [place for place in free if _family(names[place]) in families]
    return [place for place in numbers if names[place] and not names[place].lower().startswith("index")]


def _starts_with_clock(columns: list[tuple[str, ...]], numbers: list[int], options: DataOptions) -> bool:
    """In a table without a header: a first column that only rises, and that the frame has no room for."""
    shape = options.shape or options.likely_shape
    rest = len(numbers) - 1
    if rest < 4 or (rest != math.prod(shape) if shape else math.isqrt(rest) ** 2 != rest):
        return False
    try:
        ticks = [float(cell.replace(",", ".")) for cell in columns[numbers[0]]]
    except ValueError:
        return False
    return len(ticks) > 2 and all(earlier < later for earlier, later in pairwise(ticks))


def _layout(names: list[str]) -> tuple[list[int], Shape | None]:
    """The order and shape that names such as r0c1, p0_r0_c1 or thumb_7 spell out."""
    families = {family: index for index, family in enumerate(dict.fromkeys(map(_family, names)))}
    places = [(families[_family(name)], *map(int, _DIGITS.findall(name))) for name in names]
    as_they_are = list(range(len(names))), None
    if len({len(place) for place in places}) > 1 or len(set(places)) < len(places):
        return as_they_are
    sides = [len(set(axis)) for axis in zip(*places, strict=True)]
    if math.prod(sides) != len(names) or len(sides) == 1:
        return as_they_are
    order = sorted(range(len(names)), key=places.__getitem__)
    if len(sides) == 2:
        return order, (sides[0], 1, sides[1]) if sides[0] > 1 else None
    return order, (math.prod(sides[:-2]), sides[-2], sides[-1])
