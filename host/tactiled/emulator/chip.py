"""The real firmware image on simavr's ATmega2560, with the ADC, UART and pins modelled in simavr/."""

import ctypes
import functools
import hashlib
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import platformdirs

from tactiled.emulator.circuit import Response
from tactiled.emulator.device import Adc, Burst
from tactiled.errors import LinkError
from tactiled.sensor.settings import Sensor

CYCLES_PER_S = 16_000_000
#: The port and bit of each Arduino pin, from the Mega 2560's schematic.
PORT_BITS = [
    "E0",
    "E1",
    "E4",
    "E5",
    "G5",
    "E3",
    "H3",
    "H4",
    "H5",
    "H6",
    "B4",
    "B5",
    "B6",
    "B7",
    "J1",
    "J0",
    "H1",
    "H0",
    "D3",
    "D2",
    "D1",
    "D0",
    "A0",
    "A1",
    "A2",
    "A3",
    "A4",
    "A5",
    "A6",
    "A7",
    "C7",
    "C6",
    "C5",
    "C4",
    "C3",
    "C2",
    "C1",
    "C0",
    "D7",
    "G2",
    "G1",
    "G0",
    "L7",
    "L6",
    "L5",
    "L4",
    "L3",
    "L2",
    "L1",
    "L0",
    "B3",
    "B2",
    "B1",
    "B0",
    "F0",
    "F1",
    "F2",
    "F3",
    "F4",
    "F5",
    "F6",
    "F7",
    "K0",
    "K1",
    "K2",
    "K3",
    "K4",
    "K5",
    "K6",
    "K7",
]
_BITS = ["ABCDEFGHJKL".index(name[0]) * 8 + int(name[1]) for name in PORT_BITS]
_BYTES_OUT = 1 << 16


class _Wiring(ctypes.Structure):
    """Mirrors `struct wiring` in simavr/chip.h."""

    _fields_ = (
        *((name, ctypes.c_int) for name in ("rows", "columns", "pull_up", "enable", "data", "clock")),
        ("selects", ctypes.c_int * 5),
        *((name, ctypes.c_int * 32) for name in ("row_bits", "channels", "addresses")),
        *((name, ctypes.c_double) for name in ("line_farad", "noise_counts", "offset_counts")),
    )


class SimulatedChip:
    """`images` are ELF or HEX files. A reset starts at `boot_address`, which a Mega's fuses set."""

    def __init__(self, sensor: Sensor, adc: Adc, *images: Path, seed: int = 0, boot_address: int = 0) -> None:
        def bits(key: str, length: int = 1) -> list[int]:
            return ([_BITS[line.pin] for line in sensor.lines(key)] + [-1] * length)[:length]

        columns = sensor.lines("columns")
        wiring = _Wiring(
            *sensor.wire_shape,
            sensor.pull_up,
            *bits("mux_enable"),
            *bits("chain_data"),
            *bits("chain_clock"),
            tuple(bits("mux_select", 5)),
            () if sensor.chained else tuple(bits("rows", 32)),
            tuple(line.pin - 54 for line in columns),
            tuple(-1 if line.address is None else line.address for line in columns),
            sensor.line_pf * 1e-12,
            adc.noise_counts,
            adc.offset_counts,
        )
        self._library = _library()
        self._chip = ctypes.c_void_p(self._library.chip_new(ctypes.byref(wiring), seed, boot_address))
        for image in images:
            if not image.is_file() or self._library.chip_load(self._chip, bytes(image)):
                raise LinkError(f"{image}: not a firmware image. Build one with `make firmware`.")
        self._sent = np.zeros(_BYTES_OUT, [("cycle", np.uint64), ("baud", np.uint32), ("byte", np.uint32)])
        self.reset()

    def connect(self, response: Response) -> None:
        parts = [np.ascontiguousarray(part, np.float64) for part in response]
        self._library.chip_connect(self._chip, *(part.tobytes() for part in parts))

    def receive(self, data: bytes, baud: int) -> None:
        self._library.chip_receive(self._chip, data, len(data), baud)

    def run_until(self, time: float) -> list[Burst]:
        until = ctypes.c_uint64(round(time * CYCLES_PER_S))
        count = self._library.chip_run(self._chip, until, ctypes.c_void_p(self._sent.ctypes.data), _BYTES_OUT)
        sent = self._sent[:count].tolist()
        return [Burst(cycle / CYCLES_PER_S, baud, bytes((byte,))) for cycle, baud, byte in sent]

    def reset(self) -> None:
        self._library.chip_reset(self._chip)

    def hang(self) -> None:
        """Sends the program into an endless loop, as a bug would."""
        self._library.chip_hang(self._chip)

    def driven_pins(self) -> set[int]:
        return {pin for pin, bit in enumerate(_BITS) if self._library.chip_is_output(self._chip, bit)}

    def shortest_settling_us(self) -> float:
        """From a change of lines to a sample, since the last call."""
        return float(self._library.chip_take_settling(self._chip)) / CYCLES_PER_S * 1e6


@functools.cache
def _library() -> ctypes.CDLL:
    sources = sorted((Path(__file__).parent / "simavr").glob("*.[ch]"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]
    built = platformdirs.user_cache_path("tactiled", ensure_exists=True) / f"chip-{digest}.so"
    if not built.exists():
        with tempfile.TemporaryDirectory(dir=built.parent) as scratch:
            units = [str(source) for source in sources if source.suffix == ".c"]
            command = ["cc", "-O2", "-shared", "-fPIC", "-o", f"{scratch}/chip.so", *units, "-lsimavr", "-lm"]
            try:
                subprocess.run(command, check=True, capture_output=True)
            except (OSError, subprocess.CalledProcessError):
                raise LinkError(
                    "the simulated chip needs: apt install gcc libsimavr-dev libelf-dev"
                ) from None
            Path(scratch, "chip.so").replace(built)
    library = ctypes.CDLL(str(built))
    library.chip_new.restype = ctypes.c_void_p
    return library
