"""The body of a frame, as docs/protocol.md lays it out."""

from typing import NamedTuple

import numpy as np

from tactiled.arrays import Bools, Ints
from tactiled.wire.packets import LONG_CODE, MAX_LINES, Coverage, FrameHead

CODE_BITS = 7
_HEAD = FrameHead.LAYOUT
_MASKED, _WHOLE = int(Coverage.MASKED), int(Coverage.WHOLE)
_NIBBLES = [bytes([byte & 15, byte >> 4]) for byte in range(256)]
_CODE_WEIGHTS = (1 << np.arange(CODE_BITS)).astype(np.float32)


class Scan(NamedTuple):
    seq: int
    time_us: int
    zero: int
    #: [rows, columns]; -1 where nothing was sent.
    counts: Ints
    #: Each column's reading with all rows selected; -1 where nothing of the column was sent.
    totals: Ints
    #: The columns that came with every reading.
    whole: Bools
    size_bytes: int


def decode_frame(content: bytes) -> Scan | None:
    """None unless the length is exactly what the head and the masks call for."""
    if len(content) < _HEAD.size:
        return None
    _, seq, time_us, rows, columns, zero = _HEAD.unpack_from(content)
    at = _HEAD.size + (columns + 1) // 2
    if not (0 < rows <= MAX_LINES and 0 < columns <= MAX_LINES and len(content) >= at):
        return None
    nibbles = b"".join([_NIBBLES[byte] for byte in content[_HEAD.size : at]])[:columns]
    mask_bytes = (rows + 7) // 8
    blank, full = bytes(mask_bytes), b"\xff" * mask_bytes
    masks, totals, whole = [blank] * columns, [-1] * columns, bytearray(columns)
    for column, nibble in enumerate(nibbles):
        if not nibble:
            continue
        coverage = nibble & 3
        end = at + 1 + (mask_bytes if coverage == _MASKED else 0)
        if end > len(content) or coverage not in (_MASKED, _WHOLE):
            return None
        totals[column] = nibble >> 2 << 8 | content[at]
        masks[column] = content[at + 1 : end] or full
        whole[column] = coverage == _WHOLE
        at = end

    mask_array = np.frombuffer(b"".join(masks), np.uint8).reshape(columns, mask_bytes)
    sent = np.unpackbits(mask_array, axis=1, count=rows, bitorder="little").view(np.bool_)
    count = int(np.count_nonzero(sent))
    extras_at = at + (count * CODE_BITS + 7) // 8
    if extras_at > len(content):
        return None
    body = np.frombuffer(content, np.uint8)
    bits = np.unpackbits(body[at:extras_at], count=count * CODE_BITS, bitorder="little")
    values = bits.reshape(count, CODE_BITS).dot(_CODE_WEIGHTS)
    (long,) = (values >= LONG_CODE).nonzero()
    if extras_at + len(long) != len(content):
        return None
    if len(long):
        values[long] = (values[long] - LONG_CODE) * 256 + body[extras_at:]
    counts = np.empty((rows, columns), np.int16)
    counts.fill(-1)
    counts.T[sent] = values
    whole_columns = np.frombuffer(whole, np.bool_)
    return Scan(seq, time_us, zero, counts, np.array(totals, np.int16), whole_columns, len(content))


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
