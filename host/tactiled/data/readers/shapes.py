"""Decides the shape of a frame where a file holds only rows of numbers."""

import math

from tactiled.data.options import DataOptions, Shape, note
from tactiled.errors import DataError
from tactiled.inference import shape_text

#: A table with more rows or columns than this is not taken for one grid unless the user says so.
LONGEST_SIDE = 128


def shape_of_row(width: int, options: DataOptions) -> Shape:
    """For a table that is known to hold a frame a row."""
    if options.shape and math.prod(options.shape) != width:
        raise DataError(
            f"a row has {width} values, but --shape {shape_text(options.shape)} needs "
            f"{math.prod(options.shape)}. "
            "Correct it, or pick the columns with --values and --label-from."
        )
    for shape in (options.shape, options.likely_shape):
        if shape and math.prod(shape) == width:
            return shape
    side = math.isqrt(width)
    if side * side == width:
        note(f"took each row of {width} values as a {side}x{side} frame; --shape says otherwise.")
        return (1, side, side)
    height = max(factor for factor in range(1, side + 1) if width % factor == 0)
    raise DataError(
        f"a row has {width} values, and nothing says how they are laid out. Pass --shape, such as "
        f"{height}x{width // height}; "
        "if some columns are not taxels, name them with --label-from or --values."
    )


def shape_of_matrix(rows: int, width: int, options: DataOptions, block_rows: int | None = None) -> Shape:
    """For bare numbers, which may be a frame a row, one grid, or grids one below another.

    `rows` need not count beyond LONGEST_SIDE + 1. `block_rows` is the distance between blank lines.
    """
    if options.shape and options.shape[2] == width:
        return options.shape
    likely = options.likely_shape
    if options.shape or (likely and math.prod(likely) == width):
        return shape_of_row(width, options)
    if likely and likely[2] == width and (rows > LONGEST_SIDE or rows % (likely[0] * likely[1]) == 0):
        return likely
    side = math.isqrt(width)
    square = side * side == width
    if width > LONGEST_SIDE or rows == 1 or (square and width > 64):
        return shape_of_row(width, options)
    if block_rows or (rows <= LONGEST_SIDE and (rows == width or not square)):
        height = block_rows or rows
        note(f"took {height} rows of {width} values as one {height}x{width} frame; --shape says otherwise.")
        return (1, height, width)
    if not square:
        return shape_of_row(width, options)
    height = rows if rows <= LONGEST_SIDE else width
    raise DataError(
        f"its rows of {width} values could each be a frame, or be the rows of a grid. "
        f"Pass --shape {side}x{side} or --shape {height}x{width}."
    )
