"""The emulated board's scan: the firmware's rules, on whole arrays."""

from typing import NamedTuple

import numpy as np

from tactiled.arrays import Floats, Ints
from tactiled.emulator.circuit import Response
from tactiled.emulator.device import Adc
from tactiled.sensor.pins import FIRST_OUTPUT, Line
from tactiled.sensor.settings import Sensor
from tactiled.wire.packets import FULL_SCALE, Configure, Tune, Wiring


class Scanned(NamedTuple):
    counts: Ints
    totals: Ints
    contact: bool
    samples: int
    #: The most loaded row, and its load in the unit of `Configure.load_limit`.
    row: int
    load: int


class Scanner:
    """`sensor` is how the simulated pad is really wired, and `setup` is what the host said."""

    def __init__(self, sensor: Sensor, setup: Configure, adc: Adc, rng: np.random.Generator) -> None:
        self.setup, self._adc, self._rng = setup, adc, rng
        self.tuning = Tune(0, full_scan=1, margin=0, gate=0)
        self.levels = np.zeros((setup.rows, setup.columns), int)
        self.zero = 0
        pins = range(FIRST_OUTPUT, 256) if setup.wiring & Wiring.CHAIN else setup.row_pins
        rows = [Line(pin) for pin in pins[: setup.rows]]
        columns = list(zip(setup.column_pins[: setup.columns], setup.column_addresses, strict=False))
        wired = sensor.lines("columns")
        self._row_links = np.array([[row == line for line in sensor.row_lines()] for row in rows], float)
        self._column_links = np.array(
            [
                [line.pin == pin and line.address in (None, address) for pin, address in columns]
                for line in wired
            ],
            float,
        )
        self._in_contact = np.zeros(setup.columns, bool)
        self._totals = self._totals_when_read = np.zeros(setup.columns, int)
        self._next_refresh = 0
        #: Rows of counts: each row selected, then all, then none.
        self._ideal: Floats = np.zeros((setup.rows + 2, setup.columns))

    def connect(self, response: Response) -> None:
        single = self._row_links @ response.transfer @ self._column_links
        volts = np.vstack([single, single.sum(axis=0), np.zeros(self.setup.columns)])
        if self.setup.wiring & Wiring.PULL_UP:
            volts = single.sum(axis=0) - volts
        self._ideal = (volts + response.bias @ self._column_links) * FULL_SCALE + self._adc.offset_counts

    def scan(self, refreshed: int) -> Scanned:
        setup, tuning = self.setup, self.tuning
        noisy = self._ideal + self._adc.noise_counts * self._rng.standard_normal(self._ideal.shape) + 0.5
        read = np.minimum(np.maximum(noisy, 0), FULL_SCALE).astype(int)
        if setup.wiring & Wiring.PULL_UP:
            read = FULL_SCALE - read
        counts, totals = read[:-2], read[-2]
        if tuning.full_scan:
            refreshed, self.zero = setup.columns, min(int(read[-1, 0]), 255)
        whole = (np.arange(setup.columns) - self._next_refresh) % setup.columns < refreshed
        self._next_refresh = (self._next_refresh + refreshed) % setup.columns

        chained, amplified = setup.wiring & Wiring.CHAIN, setup.wiring & Wiring.AMPLIFIED
        headroom = FULL_SCALE - (self._totals if chained else totals)
        chosen = whole | self._in_contact | (np.abs(totals - self._totals_when_read) > tuning.gate)
        chosen |= bool(chained or amplified)
        over = (counts > (self.levels * (255 if amplified else headroom >> 2) >> 6) + tuning.margin) & chosen
        self._totals = np.minimum(counts.sum(axis=0), FULL_SCALE) if chained else totals
        self._totals_when_read = np.where(chosen, totals, self._totals_when_read)
        self._in_contact = over.any(axis=0)

        shares = (
            counts / FULL_SCALE if amplified else counts * (1 - counts / FULL_SCALE) / np.maximum(headroom, 1)
        )
        loads = shares.sum(axis=1) * (0 if chained else 64)
        samples = int(np.count_nonzero(chosen)) * setup.rows + (0 if chained else setup.columns)
        row = int(loads.argmax())
        sent = np.where(over | whole, counts, -1)
        return Scanned(
            sent, self._totals, bool(self._in_contact.any()), samples, row, min(int(loads[row]), 65535)
        )
