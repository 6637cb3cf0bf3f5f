"""Measures resistances while the user puts known loads on the sensor."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from tactiled.arrays import Floats
from tactiled.errors import DataError, LinkError
from tactiled.link.wiring import overload_advice
from tactiled.sensor.pressure import NOISE_DEVIATIONS, Converter
from tactiled.sensor.rest import learn_rest
from tactiled.tools.calibration.measurements import Measurement
from tactiled.tools.direct import DirectBoard

SCANS = 40
#: A taxel under this share of the most loaded one is only partly covered, and its pressure is unknown.
COVERED = 0.5
NEWTONS = {"n": 1.0, "g": 0.00980665, "kg": 9.80665}
PROMPT = "Put a load on, then type it (such as 50 kPa, or 200 g); nothing to finish: "


def parse_load(text: str, area_mm2: float | None) -> float:
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*(kpa|n|g|kg)?", text.strip().lower())
    if not match or not float(match[1]):
        raise DataError(f"{text.strip()!r} is not a load such as 50 kPa, 200 g or 1.5 N.")
    if match[2] not in NEWTONS:
        return float(match[1])
    if area_mm2 is None:
        raise DataError(
            "a weight needs the area that it stands on: start again with --area-mm2, or type kPa."
        )
    return float(match[1]) * NEWTONS[match[2]] / area_mm2 * 1000


def measure_loads(board: DirectBoard, area_mm2: float | None) -> Iterator[list[Measurement]]:
    converter = Converter(board.sensor)
    print("Measuring the untouched sensor ...", flush=True)
    rest = learn_rest(list(itertools.islice(board.scans(), SCANS)), converter, board.sensor.lowest_rest_ohm)

    def added_microsiemens() -> Floats:
        board.overload = None
        scans = list(itertools.islice(board.scans(), SCANS))
        counts, totals = (
            np.mean([scan.counts for scan in scans], axis=0),
            np.mean([scan.totals for scan in scans], axis=0),
        )
        if board.overload:
            raise LinkError(overload_advice(board.sensor, board.overload.row, board.overload.load))
        solved = converter.solve(counts, totals, rest)
        added = solved.microsiemens - rest.microsiemens
        clear = added > NOISE_DEVIATIONS * rest.noise_counts * solved.microsiemens_per_count
        clear[:, solved.saturated_columns] = False
        return converter.layout.arrange(added * clear)

    while True:
        try:
            if not (typed := input(PROMPT).strip()):
                return
            pressure_kpa = parse_load(typed, area_mm2)
        except EOFError:
            return
        except DataError as error:
            print(error)
            continue
        added = added_microsiemens()
        # The top tenth of the loaded taxels sets the level, so that one hot taxel cannot hide the rest.
        level = np.percentile(added[added > 0.2 * added.max()], 90) if added.any() else np.inf
        taken = [
            Measurement(pad, row, column, pressure_kpa, round(1e6 / float(added[pad, row, column]), 1))
            for pad, row, column in np.argwhere(added >= COVERED * level).tolist()
        ]
        typical = (
            f", median {np.median([one.resistance_ohm for one in taken]):,.0f} Ω"
            if taken
            else ": too light, or saturated"
        )
        print(f"{pressure_kpa:.4g} kPa on {len(taken)} taxels{typical}", flush=True)
        yield taken
