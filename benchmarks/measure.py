"""What the suites share: the row that they report, a timer and the public data."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

PUBLIC_DATA = Path(os.environ.get("TACTILED_DATA", Path(__file__).parents[2] / "shared" / "data"))
#: From `make firmware`.
FIRMWARE = Path(__file__).parents[1] / "build/firmware.elf"


@dataclass(frozen=True)
class Row:
    name: str
    value: float
    unit: str
    #: "real data" is public data; "timed" is this computer's clock on made-up input.
    basis: Literal["simulated", "calculated", "real data", "timed"]
    baseline: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"≥ {self.at_least:.4g} " + ("met" if self.value >= self.at_least else "MISSED")
        if self.at_most is not None:
            return f"≤ {self.at_most:.4g} " + ("met" if self.value <= self.at_most else "MISSED")
        return ""


def median_seconds(job: Callable[[], object], repeats: int = 5) -> float:
    taken = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)
