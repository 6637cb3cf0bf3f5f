"""Bytes in, packets out; and back."""

from typing import NamedTuple

import msgspec

from tactiled.wire import slip
from tactiled.wire.frames import Scan, decode_frame
from tactiled.wire.packets import PACKETS, VERSION, FrameHead, Hello, Packet


class Foreign(NamedTuple):
    """A hello in another version of the protocol, of which only this much can be read."""

    version: int


def encode(packet: Packet) -> bytes:
    return slip.wrap(packet.LAYOUT.pack(packet.ID, *msgspec.structs.astuple(packet)))


class Decoder:
    def __init__(self) -> None:
        self._unwrapper = slip.Unwrapper()

    def feed(self, data: bytes) -> list[Packet | Scan | Foreign | None]:
        """None stands for each stretch of bytes that was not a sound packet."""
        return [_parse(content) if content else None for content in self._unwrapper.feed(data)]


def _parse(content: bytes) -> Packet | Scan | Foreign | None:
    if content[0] == FrameHead.ID:
        return decode_frame(content)
    if content[0] == Hello.ID and len(content) > 1 and content[1] != VERSION:
        return Foreign(content[1])
    kind = PACKETS.get(content[0])
    if kind is None or len(content) != kind.LAYOUT.size:
        return None
    return kind(*kind.LAYOUT.unpack(content)[1:])
