"""Where each scanned taxel goes in the published picture."""

import msgspec
import numpy as np

from tactiled.arrays import Floats, Ints
from tactiled.sensor.pins import span

MAX_PICTURE = 4096


class Pad(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A block of the matrix. Ranges hold the first and last index, and may run backwards."""

    name: str
    rows: tuple[int, int] | None = None
    columns: tuple[int, int] | None = None


class Layout:
    def __init__(
        self,
        row_order: list[int],
        columns: int,
        pads: tuple[Pad, ...],
        mask: tuple[tuple[int, int], ...],
        flip_rows: bool,
        flip_columns: bool,
        transpose: bool,
    ) -> None:
        rows = len(row_order)
        self._nowhere = rows * columns
        matrix = np.arange(rows * columns).reshape(rows, columns)[row_order]
        for row, column in mask:
            if not (0 <= row < rows and 0 <= column < columns):
                raise ValueError(f"mask: [{row}, {column}] is outside the {rows}x{columns} matrix")
            matrix[row, column] = self._nowhere
        if len({pad.name for pad in pads}) < len(pads):
            raise ValueError("pads: two have the same name")
        blocks = [_block(matrix, pad) for pad in pads] or [matrix]
        blocks = [block[:: -1 if flip_rows else 1, :: -1 if flip_columns else 1] for block in blocks]
        blocks = [block.T if transpose else block for block in blocks]
        height, width = (max(block.shape[axis] for block in blocks) for axis in (0, 1))
        self.shape = (len(blocks), height, width)
        if len(blocks) * height * width > MAX_PICTURE:
            raise ValueError(f"pads: together they make a picture of over {MAX_PICTURE} taxels")
        #: For each place in the picture, its flat index in wire order; one past the end for none.
        self.source: Ints = np.full(self.shape, self._nowhere)
        for place, block in zip(self.source, blocks, strict=True):
            place[: block.shape[0], : block.shape[1]] = block
        used = self.source[self.source < self._nowhere]
        if len(np.unique(used)) < len(used):
            raise ValueError("pads: two of them overlap")
        self._as_scanned = np.array_equal(self.source.ravel(), np.arange(self._nowhere))

    def arrange(self, scanned: Floats) -> Floats:
        """[rows, columns] to [pads, H, W]; masked places are zero."""
        if self._as_scanned:
            return scanned.reshape(self.shape)
        padded = np.zeros(self._nowhere + 1, scanned.dtype)
        padded[:-1] = scanned.ravel()
        return padded[self.source]

    def scatter(self, picture: Floats) -> Floats:
        """The inverse of `arrange`, flat in wire order."""
        scanned = np.zeros(self._nowhere + 1)
        scanned[self.source] = picture.reshape(self.shape)
        return scanned[:-1]


def _block(matrix: Ints, pad: Pad) -> Ints:
    picks = []
    for ends, size in zip((pad.rows, pad.columns), matrix.shape, strict=True):
        if ends and not all(0 <= end < size for end in ends):
            raise ValueError(f"pads: {pad.name!r} reaches {list(ends)}, outside 0 to {size - 1}")
        picks.append(span(*ends) if ends else range(size))
    return matrix[np.ix_(*picks)]
