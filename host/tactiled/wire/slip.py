"""Packets on the line: content and its CRC-32, escaped and delimited as in RFC 1055."""

import zlib

from tactiled.wire.packets import SLIP_END, SLIP_ESCAPE, SLIP_ESCAPED_END, SLIP_ESCAPED_ESCAPE

END, ESCAPE = bytes([SLIP_END]), bytes([SLIP_ESCAPE])
ESCAPED_END, ESCAPED_ESCAPE = ESCAPE + bytes([SLIP_ESCAPED_END]), ESCAPE + bytes([SLIP_ESCAPED_ESCAPE])
CRC_BYTES = 4
#: Over twice the largest frame, which is the most that escaping can make of it.
MAX_PACKET_BYTES = 4400


def wrap(content: bytes) -> bytes:
    """The opening END shuts out whatever stray bytes came before."""
    checked = content + zlib.crc32(content).to_bytes(CRC_BYTES, "little")
    return END + checked.replace(ESCAPE, ESCAPED_ESCAPE).replace(END, ESCAPED_END) + END


class Unwrapper:
    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes | None]:
        """The content of each packet that `data` completes; None for each damaged one."""
        *pieces, unfinished = (self._unfinished + data).split(END)
        self._unfinished = unfinished[: MAX_PACKET_BYTES + 1]
        return [_content(piece) for piece in pieces if piece]


def _content(piece: bytes) -> bytes | None:
    checked = piece.replace(ESCAPED_END, END).replace(ESCAPED_ESCAPE, ESCAPE)
    content = checked[:-CRC_BYTES]
    sound = content and zlib.crc32(content) == int.from_bytes(checked[-CRC_BYTES:], "little")
    return content if sound and len(piece) <= MAX_PACKET_BYTES else None
