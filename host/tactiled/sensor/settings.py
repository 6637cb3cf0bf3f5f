"""A sensor's whole set-up: wiring, circuit, picture and thresholds. docs/hardware.md lists the keys."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from tactiled.errors import SettingsError
from tactiled.sensor.calibration import Calibration, load_calibration
from tactiled.sensor.layout import Layout, Pad
from tactiled.sensor.pins import FIRST_ANALOG, FIRST_OUTPUT, UART_PINS, Line, parse_lines
from tactiled.sensor.signature import Signature
from tactiled.tomlfile import TomlFile
from tactiled.wire.packets import MAX_LINES, MAX_SELECT_PINS

Pins = str | int | tuple[str | int, ...]
Positive = Annotated[float, Meta(gt=0, le=1e12)]
PRESET_FOLDER = Path(__file__).parent / "presets"
PRESETS = sorted(path.stem for path in PRESET_FOLDER.glob("*.toml"))


class Sensor(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str = "palm"

    rows: Pins = "D22-D37"
    columns: Pins = "A0-A15"
    mux_select: Pins = ""
    mux_enable: Pins = ""
    chain_data: Pins = ""
    chain_clock: Pins = ""

    sense_ohm: Annotated[float, Meta(ge=100, le=100_000)] = 1000.0
    pull_up: bool = False
    amplified: bool = False
    driver_ohm: Annotated[float, Meta(ge=0, le=1000)] = 25.0
    series_ohm: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    line_pf: Annotated[float, Meta(ge=0, le=100_000)] = 300.0

    curve_a_ohm: Positive = 228_000.0
    curve_b: Annotated[float, Meta(ge=-5, le=-0.1)] = -0.97
    calibration: Calibration | None = None
    lowest_rest_ohm: Positive = 7000.0

    flip_rows: bool = False
    flip_columns: bool = False
    transpose: bool = False
    mask: tuple[tuple[int, int], ...] = ()
    pads: tuple[Pad, ...] = ()
    pitch_mm: Positive = 3.5

    max_rate: Annotated[float, Meta(ge=10, le=2000)] = 500.0
    full_scan: bool = False
    adc_khz: Literal[125, 250, 500, 1000] | None = None
    settle_us: Annotated[int, Meta(ge=5, le=120)] | None = None
    max_baud: Literal[500_000, 1_000_000] = 1_000_000

    floor_kpa: Annotated[float, Meta(ge=0, le=1e6)] = 2.0
    touch_kpa: Positive = 6.0
    settle_s: Annotated[float, Meta(ge=0.1, le=60)] = 0.6

    def __post_init__(self) -> None:
        # It goes into subscriptions and paths as it is.
        if not re.fullmatch(r"\w[\w-]{0,39}", self.name, re.ASCII):
            raise ValueError(f"name: {self.name!r} must be up to 40 of A-Z, a-z, 0-9, '-' and '_'")
        _check_lines(self)
        _check_clashes(self)
        self.layout()

    def lines(self, key: str) -> list[Line]:
        return parse_lines(key, getattr(self, key))

    @property
    def chained(self) -> bool:
        return bool(self.lines("chain_data"))

    def row_lines(self) -> list[Line]:
        """In the order scanned. A chain can only be walked from its first output on."""
        return sorted(self.lines("rows")) if self.chained else self.lines("rows")

    @property
    def wire_shape(self) -> tuple[int, int]:
        """Rows and columns as the board scans them: the shape of counts and of the rest level."""
        return len(self.lines("rows")), len(self.lines("columns"))

    @property
    def shape(self) -> tuple[int, int, int]:
        """Pads, height and width of a published frame."""
        return self.layout().shape

    def layout(self) -> Layout:
        scanned = self.row_lines()
        order = [scanned.index(line) for line in self.lines("rows")]
        turns = (self.flip_rows, self.flip_columns, self.transpose)
        return Layout(order, self.wire_shape[1], self.pads, self.mask, *turns)

    def taxel_ids(self) -> list[int]:
        """A number for each pair of lines, flat in wire order, that survives reordering and flips."""
        columns = [line.pin * 100 + (line.address or 0) for line in self.lines("columns")]
        return [row.pin * 10_000 + column for row in self.row_lines() for column in columns]

    def curves(self) -> tuple[list[float], list[float]]:
        """a in Ω and b of R = a·P^b for each taxel, flat in wire order."""
        ids = self.taxel_ids()
        if self.calibration is None:
            return [self.curve_a_ohm] * len(ids), [self.curve_b] * len(ids)
        return self.calibration.curves(ids)

    def signature(self) -> Signature:
        layout, ids = self.layout(), [*self.taxel_ids(), -1]
        source = layout.source.ravel().tolist()
        a, b = (
            (part[0],) if len(set(part)) == 1 else tuple(part[index % len(part)] for index in source)
            for part in self.curves()
        )
        taxels = tuple(ids[index] for index in source)
        return Signature(layout.shape, taxels, a, b, calibrated=self.calibration is not None)


def _check_lines(sensor: Sensor) -> None:
    rows, columns = sensor.lines("rows"), sensor.lines("columns")
    for key, lines in (("rows", rows), ("columns", columns)):
        if not 1 <= len(lines) <= MAX_LINES:
            raise ValueError(f"{key}: {len(lines)} lines, and a board scans 1 to {MAX_LINES}")
    for key, most in (("mux_select", MAX_SELECT_PINS), ("mux_enable", 1), ("chain_data", 1)):
        if len(sensor.lines(key)) > most:
            raise ValueError(f"{key}: takes at most {most} pin{'s' * (most > 1)}")
    if len(sensor.lines("chain_clock")) != sensor.chained:
        raise ValueError("chain_clock: a shift register needs one chain_data and one chain_clock pin")
    if sensor.chained and sorted(rows) != [Line(FIRST_OUTPUT + index) for index in range(len(rows))]:
        raise ValueError(f"rows: behind a shift register they are Q0-Q{len(rows) - 1}, in any order")
    if sensor.pull_up and sensor.amplified:
        raise ValueError("amplified: an amplifier's output cannot use the internal pull-ups")
    channels = 1 << len(sensor.lines("mux_select"))
    for line in columns:
        if not FIRST_ANALOG <= line.pin < FIRST_OUTPUT:
            raise ValueError(f"columns: {line} is not an analog input; use A0-A15")
        if line.address is not None and (channels == 1 or line.address >= channels):
            raise ValueError(f"columns: {line} needs more pins in mux_select")
        if line.address is not None and Line(line.pin) in columns:
            raise ValueError(f"columns: {Line(line.pin)} is named both with and without a channel")


def _check_clashes(sensor: Sensor) -> None:
    owners: dict[Line, str] = {}
    for key in ("columns", "rows", "mux_select", "mux_enable", "chain_data", "chain_clock"):
        for line in sensor.lines(key):
            if line.pin in UART_PINS:
                raise ValueError(f"{key}: {line} belongs to the UART that talks to this computer")
            if line.pin >= FIRST_OUTPUT and not (key == "rows" and sensor.chained):
                raise ValueError(f"{key}: {line} is a shift register output, for rows with chain_data")
            if line.address is not None and key != "columns":
                raise ValueError(f"{key}: only columns can be behind a multiplexer, not {line}")
            if line in owners:
                raise ValueError(f"{key}: {line} is already used in {owners[line]}")
            owners[line] = owners[Line(line.pin)] = key


def load_sensor(source: str | Path = "palm") -> Sensor:
    """`source` is a preset's name or a TOML file."""
    path = PRESET_FOLDER / f"{source}.toml" if source in PRESETS else Path(source)
    if not path.exists():
        raise SettingsError(f"{source} is neither a file nor a preset ({', '.join(PRESETS)}).")
    file = TomlFile(path)
    return sensor_from_table(file, file.table)


def sensor_from_table(
    file: TomlFile, table: dict[str, Any], section: str = "", also: tuple[str, ...] = ()
) -> Sensor:
    """The table's keys, laid over those of its `preset`. In a section, that may be a sensor file."""
    table = dict(table)
    preset = table.pop("preset", "palm")
    if preset in PRESETS:
        inherited = TomlFile(PRESET_FOLDER / f"{preset}.toml").table
    elif section and str(preset).endswith(".toml"):
        inherited = msgspec.to_builtins(load_sensor(file.beside(preset)))
    else:
        raise file.error("preset", f"must be one of {', '.join(PRESETS)}.", section)
    if isinstance(table.get("calibration"), str):
        table["calibration"] = msgspec.to_builtins(load_calibration(file.beside(table["calibration"])))
    return file.convert(inherited | table, Sensor, section, ("preset", *also))
