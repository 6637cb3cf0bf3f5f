"""Generated from protocol/wire.toml by `python -m protocol.generate`. Do not edit."""

import struct
from enum import IntEnum
from typing import ClassVar

import msgspec

VERSION = 1
MAX_LINES = 32
MAX_SELECT_PINS = 5
NO_PIN = 255
FULL_SCALE = 1023
OPENING_BAUD = 500000
FAST_BAUD = 1000000
FALLBACK_MS = 600
IDLE_HELLO_MS = 100
BUSY_HELLO_MS = 200
QUIET_FRAME_MS = 40
REFRESH_MS = 160
RETRY_MS = 250
LONG_CODE = 124
PATTERN_BYTES = 96
SLIP_END = 192
SLIP_ESCAPE = 219
SLIP_ESCAPED_END = 220
SLIP_ESCAPED_ESCAPE = 221


class Verdict(IntEnum):
    DONE = 0
    BAD_VALUE = 1
    BAD_PIN = 2


class Wiring(IntEnum):
    PULL_UP = 1
    CHAIN = 2
    AMPLIFIED = 4


class Coverage(IntEnum):
    NONE = 0
    MASKED = 1
    WHOLE = 2


class Packet(msgspec.Struct, frozen=True):
    ID: ClassVar[int]
    LAYOUT: ClassVar[struct.Struct]


class Hello(Packet, frozen=True):
    ID = 1
    LAYOUT = struct.Struct("<BBIIBBBB")

    version: int
    build: int
    time_us: int
    rows: int
    columns: int
    setup: int
    watchdog_reset: int


class Ack(Packet, frozen=True):
    ID = 2
    LAYOUT = struct.Struct("<BBB")

    tag: int
    verdict: int


class FrameHead(Packet, frozen=True):
    ID = 3
    LAYOUT = struct.Struct("<BHIBBB")

    seq: int
    time_us: int
    rows: int
    columns: int
    zero: int


class Overload(Packet, frozen=True):
    ID = 4
    LAYOUT = struct.Struct("<BBH")

    row: int
    load: int


class Pattern(Packet, frozen=True):
    ID = 5
    LAYOUT = struct.Struct("<BB96s")

    left: int
    filler: bytes


class Configure(Packet, frozen=True):
    ID = 16
    LAYOUT = struct.Struct("<BBBBBBBBIH32s32s32s5sBBB")

    tag: int
    setup: int
    rows: int
    columns: int
    wiring: int
    adc_shift: int
    settle_us: int
    period_us: int
    load_limit: int
    row_pins: bytes
    column_pins: bytes
    column_addresses: bytes
    select_pins: bytes
    enable_pin: int
    data_pin: int
    clock_pin: int


class Tune(Packet, frozen=True):
    ID = 17
    LAYOUT = struct.Struct("<BBBBB")

    tag: int
    full_scan: int
    margin: int
    gate: int


class Thresholds(Packet, frozen=True):
    ID = 18
    LAYOUT = struct.Struct("<BBB32s")

    tag: int
    column: int
    levels: bytes


class SetSpeed(Packet, frozen=True):
    ID = 19
    LAYOUT = struct.Struct("<BBI")

    tag: int
    baud: int


class TestLink(Packet, frozen=True):
    ID = 20
    LAYOUT = struct.Struct("<BBB")

    tag: int
    count: int


class Ping(Packet, frozen=True):
    ID = 21
    LAYOUT = struct.Struct("<BB")

    tag: int


class Release(Packet, frozen=True):
    ID = 22
    LAYOUT = struct.Struct("<BB")

    tag: int


PACKETS: dict[int, type[Packet]] = {
    1: Hello,
    2: Ack,
    3: FrameHead,
    4: Overload,
    5: Pattern,
    16: Configure,
    17: Tune,
    18: Thresholds,
    19: SetSpeed,
    20: TestLink,
    21: Ping,
    22: Release,
}
