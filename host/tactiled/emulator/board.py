"""A board in pure Python, for those without a compiler. One test suite holds it to the firmware."""

from collections import deque

import numpy as np

from tactiled.emulator.circuit import Response
from tactiled.emulator.device import Adc, Burst, agree
from tactiled.emulator.scanner import Scanner
from tactiled.link.wiring import CLOCKS_PER_SAMPLE
from tactiled.sensor.pins import FIRST_ANALOG, PIN_COUNT, UART_PINS
from tactiled.sensor.settings import Sensor
from tactiled.wire import packets, slip
from tactiled.wire.build_id import BUILD_ID
from tactiled.wire.codec import Decoder, encode
from tactiled.wire.frames import encode_frame
from tactiled.wire.packets import Configure, Packet, Verdict, Wiring

SCAN_OVERHEAD_S = 0.0001


class EmulatedBoard:
    def __init__(self, sensor: Sensor, adc: Adc, seed: int = 0) -> None:
        self._sensor, self._adc, self._rng = sensor, adc, np.random.default_rng(seed)
        self._response: Response | None = None
        self._time = 0.0
        self.reset()

    def reset(self) -> None:
        self.seq = 0
        self.booted_at = self._line_free_at = self._heard_at = self._hello_due = self._time
        self._baud = packets.OPENING_BAUD
        self._decoder = Decoder()
        self._scanner: Scanner | None = None
        self._leaving: deque[Burst] = deque()
        self._scan_due = self._sent_at = self._refreshed_until = self._time
        self._was_in_contact = False

    def connect(self, response: Response) -> None:
        self._response = response
        if self._scanner:
            self._scanner.connect(response)

    def driven_pins(self) -> set[int]:
        return set(_output_pins(self._scanner.setup)) if self._scanner else set()

    def receive(self, data: bytes, baud: int) -> None:
        for command in self._decoder.feed(data) if agree(baud, self._baud) else ():
            if isinstance(command, Packet) and (tag := getattr(command, "tag", None)) is not None:
                self._heard_at = self._time
                verdict = self._obey(command)
                self._send(encode(packets.Ack(tag, verdict)))
                if isinstance(command, packets.SetSpeed) and verdict == Verdict.DONE:
                    self._baud = command.baud

    def run_until(self, time: float) -> list[Burst]:
        while self._scanner and self._scan_due <= time:
            self._time = max(self._time, self._scan_due)
            self._scan(self._scanner)
        self._time = time
        if time - self._heard_at > packets.FALLBACK_MS / 1000:
            self._baud = packets.OPENING_BAUD
        if time >= self._hello_due:
            setup = self._scanner.setup if self._scanner else None
            wiring = (setup.rows, setup.columns, setup.setup) if setup else (0, 0, 0)
            self._send(encode(packets.Hello(packets.VERSION, BUILD_ID, self._clock_us(), *wiring, 0)))
            self._hello_due = time + (packets.BUSY_HELLO_MS if setup else packets.IDLE_HELLO_MS) / 1000
        arrived = []
        while self._leaving and self._leaving[0].time <= time:
            arrived.append(self._leaving.popleft())
        return arrived

    def _obey(self, command: Packet) -> Verdict:
        scanner = self._scanner
        match command:
            case Configure():
                if (verdict := _check(command)) != Verdict.DONE:
                    return verdict
                self._scanner = Scanner(self._sensor, command, self._adc, self._rng)
                self._scan_due = self._refreshed_until = self._time
                if self._response:
                    self._scanner.connect(self._response)
            case packets.Tune():
                if scanner:
                    scanner.tuning = command
            case packets.Thresholds() if scanner and command.column < scanner.setup.columns:
                scanner.levels[:, command.column] = list(command.levels[: scanner.setup.rows])
            case packets.TestLink() if command.count <= 100:
                filler = bytes(37 * index % 256 for index in range(packets.PATTERN_BYTES))
                for left in reversed(range(command.count)):
                    self._send(encode(packets.Pattern(left, filler)))
            case packets.Release():
                self._scanner, self._hello_due = None, self._time + packets.IDLE_HELLO_MS / 1000
            case packets.SetSpeed(baud=packets.OPENING_BAUD | packets.FAST_BAUD) | packets.Ping():
                pass
            case _:
                return Verdict.BAD_VALUE
        return Verdict.DONE

    def _scan(self, scanner: Scanner) -> None:
        setup, now = scanner.setup, self._time
        quiet_s = now - self._sent_at
        owed = self._was_in_contact or scanner.tuning.full_scan or quiet_s >= packets.QUIET_FRAME_MS / 1000
        interval_s = packets.REFRESH_MS / 1000 / setup.columns
        refreshed = int((now - self._refreshed_until) / interval_s) if owed else 0
        self._refreshed_until += refreshed * interval_s
        scanned = scanner.scan(setup.columns if refreshed > setup.columns / 2 else refreshed)
        if scanned.load > setup.load_limit:
            self._send(encode(packets.Overload(scanned.row, scanned.load)))
            self._scan_due = now + packets.RETRY_MS / 1000
            return
        sample_s = max(CLOCKS_PER_SAMPLE * (1 << setup.adc_shift) / 16e6, setup.settle_us / 1e6)
        done_at = now + scanned.samples * sample_s + SCAN_OVERHEAD_S
        self._was_in_contact = scanned.contact
        if owed or scanned.contact:
            done_at = max(done_at, self._line_free_at)
            content = encode_frame(
                self.seq % 65536, self._clock_us(), scanner.zero, scanned.counts, scanned.totals
            )
            self._send(slip.wrap(content), done_at)
            self.seq, self._sent_at = self.seq + 1, now
        self._scan_due = max(now + setup.period_us / 1e6, done_at)

    def _send(self, data: bytes, earliest: float = 0.0) -> None:
        self._line_free_at = max(self._line_free_at, self._time, earliest) + len(data) * 10 / self._baud
        self._leaving.append(Burst(self._line_free_at, self._baud, data))

    def _clock_us(self) -> int:
        return round((self._time - self.booted_at) * 1e6) % (1 << 32)


def _output_pins(setup: Configure) -> list[int]:
    mux = [pin for pin in (*setup.select_pins, setup.enable_pin) if pin != packets.NO_PIN]
    chained = setup.wiring & Wiring.CHAIN
    return mux + ([setup.data_pin, setup.clock_pin] if chained else list(setup.row_pins[: setup.rows]))


def _check(setup: Configure) -> Verdict:
    if not (
        1 <= min(setup.rows, setup.columns) <= max(setup.rows, setup.columns) <= packets.MAX_LINES
        and 4 <= setup.adc_shift <= 7
        and 5 <= setup.settle_us <= 120
        and setup.period_us <= 200_000
        and max(setup.column_addresses[: setup.columns]) < 1 << packets.MAX_SELECT_PINS
    ):
        return Verdict.BAD_VALUE
    inputs, outputs = set(setup.column_pins[: setup.columns]), _output_pins(setup)
    free = set(range(PIN_COUNT)) - set(UART_PINS) - inputs
    sound = inputs <= set(range(FIRST_ANALOG, PIN_COUNT)) and len(free.intersection(outputs)) == len(outputs)
    return Verdict.DONE if sound else Verdict.BAD_PIN
