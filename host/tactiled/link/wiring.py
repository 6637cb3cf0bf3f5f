"""Turns a sensor's settings and rest level into the board's commands."""

import math
import zlib

import msgspec
import numpy as np

from tactiled.arrays import Floats, Ints
from tactiled.sensor.pressure import RestLevel
from tactiled.sensor.settings import Sensor
from tactiled.wire.packets import MAX_LINES, MAX_SELECT_PINS, NO_PIN, Configure, Tune, Wiring

SUPPLY_V = 5.0
#: The data sheet's absolute maximum is 40 mA a pin.
ROW_LIMIT_MA = 35.0
CURED_MA = 25.0
#: The last of these holds even a dead short under the limit.
SERIES_CHOICES_OHM = (22, 33, 47, 68, 100, 150)
#: The largest sense resistor through which each ADC clock still settles after a change of channel.
FASTEST_KHZ = ((2500, 1000), (10_000, 500), (25_000, 250), (math.inf, 125))
#: Time constants for a line to come within one count of full scale.
SETTLING = 7
CLOCKS_PER_SAMPLE = 14


def adc_khz(sensor: Sensor) -> int:
    return sensor.adc_khz or next(khz for ohm, khz in FASTEST_KHZ if sensor.sense_ohm <= ohm)


def settle_us(sensor: Sensor) -> int:
    return sensor.settle_us or min(max(math.ceil(SETTLING * sensor.sense_ohm * sensor.line_pf / 1e6), 5), 120)


def sample_s(sensor: Sensor) -> float:
    return max(CLOCKS_PER_SAMPLE / adc_khz(sensor) / 1e3, settle_us(sensor) / 1e6)


def configuration(sensor: Sensor) -> Configure:
    def pins(key: str, length: int) -> bytes:
        return bytes(line.pin for line in sensor.lines(key)).ljust(length, bytes([NO_PIN]))

    rows, columns = sensor.wire_shape
    command = Configure(
        tag=0,
        setup=0,
        rows=rows,
        columns=columns,
        wiring=Wiring.PULL_UP * sensor.pull_up
        | Wiring.CHAIN * sensor.chained
        | Wiring.AMPLIFIED * sensor.amplified,
        adc_shift=round(math.log2(16_000 / adc_khz(sensor))),
        settle_us=settle_us(sensor),
        period_us=round(1e6 / sensor.max_rate),
        load_limit=round(ROW_LIMIT_MA / _ma_per_load(sensor)),
        row_pins=bytes([NO_PIN] * MAX_LINES) if sensor.chained else pins("rows", MAX_LINES),
        column_pins=pins("columns", MAX_LINES),
        column_addresses=bytes(line.address or 0 for line in sensor.lines("columns")).ljust(MAX_LINES, b"\0"),
        select_pins=pins("mux_select", MAX_SELECT_PINS),
        enable_pin=pins("mux_enable", 1)[0],
        data_pin=pins("chain_data", 1)[0],
        clock_pin=pins("chain_clock", 1)[0],
    )
    return msgspec.structs.replace(command, setup=zlib.crc32(msgspec.msgpack.encode(command)) % 255 + 1)


def tuning(sensor: Sensor, rest: RestLevel | None) -> Tune:
    """The board's margin is under the host's, so that the host has the last word."""
    if rest is None:
        return Tune(0, full_scan=1, margin=0, gate=0)
    margin = int(rest.zero_counts + 2.6 * rest.noise_counts)
    # A change is the difference of two noisy totals, hence 3.5 √2 deviations.
    gate = round(5 * rest.noise_counts)
    return Tune(0, int(sensor.full_scan), min(margin, 255), min(gate, 255))


def levels(sensor: Sensor, rest: RestLevel, floor_microsiemens: Floats) -> Ints:
    """[rows, columns], halfway from rest to the lightest pressure that is reported."""
    relative = (rest.microsiemens + floor_microsiemens / 2) * (sensor.sense_ohm * 256e-6)
    return np.minimum(relative + 0.5, 255).astype(np.int16)


def overload_advice(sensor: Sensor, row: int, load: int) -> str:
    current_ma = load * _ma_per_load(sensor)
    needed = sensor.series_ohm + SUPPLY_V * 1000 * (1 / CURED_MA - 1 / max(current_ma, ROW_LIMIT_MA))
    ohm = next((choice for choice in SERIES_CHOICES_OHM if choice >= needed), SERIES_CHOICES_OHM[-1])
    return (
        f"row {sensor.row_lines()[row]} drew about {current_ma:.0f} mA, "
        f"over the {ROW_LIMIT_MA:.0f} mA limit, "
        f"so scanning pauses. Put {ohm} Ω in series with each row and set series_ohm = {ohm}."
    )


def _ma_per_load(sensor: Sensor) -> float:
    return SUPPLY_V * 1000 / sensor.sense_ohm / 64
