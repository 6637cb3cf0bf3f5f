"""The body of a frame, as docs/protocol.md lays it out."""

import re
from array import array
from typing import NamedTuple

import numpy as np

from tactiled.arrays import Ints
from tactiled.wire.packets import LONG_CODE, MAX_LINES, Coverage, FrameHead

CODE_BITS = 7
_HEAD = FrameHead.LAYOUT
_MASKED, _WHOLE = int(Coverage.MASKED), int(Coverage.WHOLE)
_LONG = re.compile(rb"[\x%x-\x7f]" % LONG_CODE)
#: For each byte of a mask, a format with a slot where a code goes and -1 elsewhere.
_SLOTS = [b"".join(b"%c" if byte >> bit & 1 else b"\xff" for bit in range(8)) for byte in range(256)]
#: For blocks of 2 × half codes that start every 2 × half bytes, the bits of each block's upper half.
_HALVES = [
    (
        half,
        sum(
            (1 << CODE_BITS * half) - 1 << CODE_BITS * half + 8 * start
            for start in range(0, MAX_LINES**2, 2 * half)
        ),
    )
    for half in (MAX_LINES**2 >> step for step in range(1, 11))
]
_UNSENT = array("h", [-1])


class Scan(NamedTuple):
    seq: int
    time_us: int
    zero: int
    #: [rows, columns]; -1 where nothing was sent.
    counts: Ints
    #: Each column's reading with all rows selected; -1 where nothing of the column was sent.
    totals: Ints
    #: The columns that came with every reading.
    whole: list[bool]
    size_bytes: int


def decode_frame(content: bytes) -> Scan | None:
    """None unless the length is exactly what the head and the masks call for.

    It works on whole byte strings, which beats both a loop over readings and a dozen NumPy calls.
    """
    if len(content) < _HEAD.size:
        return None
    _, seq, time_us, rows, columns, zero = _HEAD.unpack_from(content)
    at = _HEAD.size + (columns + 1) // 2
    if not (0 < rows <= MAX_LINES and 0 < columns <= MAX_LINES and len(content) >= at):
        return None
    mask_bytes = (rows + 7) // 8
    full = ((1 << rows) - 1).to_bytes(mask_bytes, "little")
    masks, totals, whole = [bytes(mask_bytes)] * columns, _UNSENT * columns, [False] * columns
    nibbles = int.from_bytes(content[_HEAD.size : at], "little")
    for column in range(columns):
        nibble, nibbles = nibbles & 15, nibbles >> 4
        if not nibble:
            continue
        coverage = nibble & 3
        end = at + 1 + mask_bytes if coverage == _MASKED else at + 1
        if end > len(content) or coverage not in (_MASKED, _WHOLE):
            return None
        totals[column] = nibble >> 2 << 8 | content[at]
        masks[column] = mask = content[at + 1 : end] or full
        if mask[-1] > full[-1]:
            return None
        whole[column], at = coverage == _WHOLE, end

    sent = b"".join(masks)
    count = int.from_bytes(sent).bit_count()
    extras_at = at + (count * CODE_BITS + 7) // 8
    # A byte a place, column by column, with each column padded to its mask's length.
    cells = b"".join(map(_SLOTS.__getitem__, sent)) % tuple(_codes(content[at:extras_at], count))
    long = [found.start() for found in _LONG.finditer(cells)]
    if extras_at + len(long) != len(content):
        return None
    stride = 8 * mask_bytes
    by_row = b"".join([cells[row::stride] for row in range(rows)])
    counts = np.ndarray((rows, columns), np.int8, by_row).astype(np.int16)
    for place, low in zip(long, content[extras_at:], strict=True):
        counts[place % stride, place // stride] = (cells[place] - LONG_CODE) << 8 | low
    return Scan(seq, time_us, zero, counts, np.ndarray(columns, np.int16, totals), whole, len(content))


def _codes(packed: bytes, count: int) -> bytes:
    """Widens each code to a byte, by moving halves apart, then quarters, and so on."""
    number = int.from_bytes(packed, "little") & (1 << count * CODE_BITS) - 1
    for half, uppers in _HALVES:
        if half < count:
            upper = number & uppers
            number = number ^ upper | upper << half
    return number.to_bytes(count, "little")


def encode_frame(seq: int, time_us: int, zero: int, counts: Ints, totals: Ints) -> bytes:
    """What the firmware would send for `counts`, which is -1 where a reading is withheld."""
    rows, columns = counts.shape
    sent = counts.T >= 0
    masks = np.packbits(sent, axis=1, bitorder="little")
    nibbles, records = bytearray((columns + 1) // 2), bytearray()
    for column, (number, total) in enumerate(zip(sent.sum(axis=1).tolist(), totals.tolist(), strict=True)):
        if number:
            coverage = _WHOLE if number == rows else _MASKED
            nibbles[column // 2] |= (total >> 8 << 2 | coverage) << 4 * (column % 2)
            records.append(total & 255)
            if coverage == _MASKED:
                records += masks[column].tobytes()
    values = counts.T[sent]
    long = values >= LONG_CODE
    codes = np.where(long, LONG_CODE + (values >> 8), values).astype(np.uint8)
    bits = np.unpackbits(codes[:, None], axis=1, count=CODE_BITS, bitorder="little")
    body = np.packbits(bits, bitorder="little").tobytes() + values[long].astype(np.uint8).tobytes()
    return _HEAD.pack(FrameHead.ID, seq, time_us, rows, columns, zero) + nibbles + records + body
