"""The conversation with a board: bytes and the time in, events and bytes out. No I/O.

Rules:
- The host only ever speaks in answer to a sound packet. A board that has just reset is in its
  bootloader, which stays in charge for as long as bytes arrive.
- One command is under way at a time, and is repeated until it is acknowledged.
- Silence always leads back to listening at the opening speed, where the board also ends up.
"""

import secrets
from collections import deque
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import msgspec

from tactiled.link.clock import Clock
from tactiled.link.sequence import Sequence
from tactiled.wire import packets
from tactiled.wire.codec import Decoder, Foreign, encode
from tactiled.wire.frames import Scan
from tactiled.wire.packets import FAST_BAUD, OPENING_BAUD, Ack, Configure, Hello, Overload, Packet, Verdict

SILENCE_S = 0.55
REPEAT_S = 0.3
PING_S = 0.15
#: 4 KB back to back, which overruns the ring of a genuine Mega's bridge.
TEST_PATTERNS = 40
#: This many damaged packets within ERROR_WINDOW_S give up the fast speed.
ERRORS_TO_FALL_BACK = 3
ERROR_WINDOW_S = 60.0
#: A reset also looks like silence at the fast speed, so it gets a second chance.
SILENCES_TO_FALL_BACK = 2


class State(Enum):
    LISTENING = 0
    GREETING = 1
    STREAMING = 2


@dataclass
class Counters:
    lost: int = 0
    corrupt: int = 0
    repeated: int = 0
    resets: int = 0
    overloads: int = 0


class Stamped(NamedTuple):
    scan: Scan
    seq: int
    device_time: float
    #: Of the scan, on the clock that `feed` was given.
    host_time: float


class Up(NamedTuple):
    """The board is configured and sending full scans."""

    hello: Hello


class Down(NamedTuple):
    why: str


Event = Stamped | Up | Down | Overload


class Session:
    def __init__(self, configure: Configure, max_baud: int, sample_s: float) -> None:
        self.counters = Counters()
        self.run = secrets.token_hex(6)
        self.hello: Hello | None = None
        self._configure, self._max_baud, self._sample_s = configure, max_baud, sample_s
        self._sequence, self._clock = Sequence(), Clock()
        self._tag = 0
        self._outgoing = b""
        self.opened(0.0)

    def opened(self, now: float) -> None:
        """Call for each newly opened port: it may be another link."""
        self.heard_at = now
        #: Why the board cannot be used, if it has said anything to show it.
        self.refusal: str | None = None
        self._decoder = Decoder()
        self._try_fast = self._max_baud >= FAST_BAUD
        self._silences = 0
        self._errors: deque[float] = deque(maxlen=ERRORS_TO_FALL_BACK)
        self._listen()

    @property
    def idle(self) -> bool:
        return not self._queue

    @property
    def streaming(self) -> bool:
        return self.state is State.STREAMING

    def command(self, packet: Packet) -> None:
        self._queue.append(packet)

    def take_outgoing(self) -> bytes:
        outgoing, self._outgoing = self._outgoing, b""
        return outgoing

    def feed(self, data: bytes, now: float) -> list[Event]:
        events: list[Event] = []
        self._answerable = False
        for packet in self._decoder.feed(data):
            if packet is None:
                self._on_damage(now)
            elif (
                event := self._on_scan(packet, now) if type(packet) is Scan else self._on_packet(packet, now)
            ):
                events.append(event)
        if self._answerable:
            self._speak(now)
        return events

    def check_silence(self, now: float) -> Down | None:
        if self.state is State.LISTENING or now - self.heard_at < SILENCE_S:
            return None
        if self.baud == FAST_BAUD or self._fast_asked:
            self._silences += 1
            if self.state is State.GREETING or self._silences >= SILENCES_TO_FALL_BACK:
                self._try_fast = False
        return self._drop("the board went silent")

    def _listen(self) -> None:
        self.state, self.baud = State.LISTENING, OPENING_BAUD
        self._queue: deque[Packet] = deque()
        self._outgoing, self._spoke_at = b"", 0.0
        self._under_way = self._fast_asked = self._answerable = False
        self._patterns = 0

    def _drop(self, why: str) -> Down:
        self._listen()
        return Down(why)

    def _on_scan(self, scan: Scan, now: float) -> Stamped | None:
        if self.state is not State.STREAMING:
            return None
        rows, columns = self._configure.rows, self._configure.columns
        lost = (
            self._sequence.advance(scan.seq, scan.time_us, now)
            if scan.counts.shape == (rows, columns)
            else None
        )
        if lost is None:
            self.counters.repeated += 1
            return None
        self.counters.lost += lost
        self.heard_at, self._answerable = now, True
        device_time = self._sequence.time_us / 1e6
        samples = columns + rows * (columns - scan.totals.tolist().count(-1))
        transit_s = samples * self._sample_s + scan.size_bytes * 10 / self.baud
        host_time = self._clock.host_time(device_time, now - transit_s)
        self._sequence.note_clock(scan.time_us, host_time)
        return Stamped(scan, self._sequence.seq, device_time, host_time)

    def _on_packet(self, packet: object, now: float) -> Event | None:
        if isinstance(packet, Foreign):
            self.refusal = (
                f"the board speaks protocol {packet.version} and this tactiled speaks {packets.VERSION}. "
                "Reflash it with `tactile flash --port PORT`."
            )
            self.heard_at = now
            return None if self.state is State.LISTENING else self._drop(self.refusal)
        # While streaming only news counts, so that a bridge stuck replaying old packets is a silence.
        if self.state is not State.STREAMING or isinstance(packet, Overload):
            self.heard_at = now
        self._answerable = now - self.heard_at < PING_S
        if isinstance(packet, Hello):
            return self._on_hello(packet, now)
        if isinstance(packet, Ack) and self._under_way and packet.tag == self._tag:
            self._under_way = False
            return self._on_ack(self._queue.popleft(), packet.verdict)
        if isinstance(packet, packets.Pattern):
            self._patterns += 1
        if (
            isinstance(packet, Overload)
            and self.state is State.STREAMING
            and packet.row < self._configure.rows
        ):
            self.counters.overloads += 1
            return packet
        return None

    def _on_hello(self, hello: Hello, now: float) -> Down | None:
        ours = hello.setup == self._configure.setup
        if self.state is State.GREETING or (self.state is State.STREAMING and ours):
            return None
        down = self._drop("the board reset") if self.state is State.STREAMING else None
        if not (ours and self._sequence.continues_at(hello.time_us)) and self._sequence.seq >= 0:
            self.counters.resets += 1
            self.run, self._sequence, self._clock = secrets.token_hex(6), Sequence(), Clock()
            self._silences = 0
        self.hello, self.state, self.heard_at, self._answerable = hello, State.GREETING, now, True
        if hello.rows:
            self.command(packets.Release(0))
        self._fast_asked = self._try_fast
        self.command(packets.SetSpeed(0, FAST_BAUD) if self._try_fast else self._configure)
        return down

    def _on_ack(self, command: Packet, verdict: int) -> Up | Down | None:
        if verdict != Verdict.DONE:
            self.refusal = (
                f"the board refused {type(command).__name__} (verdict {verdict}). "
                "Check the pins, and reflash it with `tactile flash --port PORT`."
            )
            return self._drop(self.refusal)
        if isinstance(command, packets.SetSpeed):
            self.baud, self._fast_asked = command.baud, False
            if self.state is State.GREETING:
                self.command(
                    packets.TestLink(0, TEST_PATTERNS) if self.baud == FAST_BAUD else self._configure
                )
        elif isinstance(command, packets.TestLink):
            self._try_fast = self._try_fast and self._patterns == TEST_PATTERNS
            self.command(self._configure if self._try_fast else packets.SetSpeed(0, OPENING_BAUD))
        elif isinstance(command, Configure) and self.hello:
            self.state, self.refusal = State.STREAMING, None
            # The hello may have been a replay. The frame that follows this answer is not.
            self._sequence.trust_next()
            return Up(self.hello)
        return None

    def _on_damage(self, now: float) -> None:
        if self.state is not State.STREAMING:
            return
        self.counters.corrupt += 1
        if self.baud == FAST_BAUD and self._try_fast:
            self._errors.append(now)
            if len(self._errors) == ERRORS_TO_FALL_BACK and now - self._errors[0] < ERROR_WINDOW_S:
                self._try_fast = False
                self.command(packets.SetSpeed(0, OPENING_BAUD))

    def _speak(self, now: float) -> None:
        if not self._queue and self.baud == FAST_BAUD and now - self._spoke_at > PING_S:
            self.command(packets.Ping(0))
        if not self._queue or (self._under_way and now - self._spoke_at < REPEAT_S):
            return
        if not self._under_way:
            self._tag = (self._tag + 1) % 256
        elif isinstance(self._queue[0], packets.TestLink):
            # The test lost its own acknowledgement, which is verdict enough.
            self._try_fast, self._queue[0] = False, packets.SetSpeed(0, OPENING_BAUD)
        self._under_way, self._spoke_at = True, now
        self._outgoing += encode(msgspec.structs.replace(self._queue[0], tag=self._tag))
