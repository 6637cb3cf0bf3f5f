"""Frames in memory, with what is known about them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tactiled.arrays import Bools, Floats, Ints, Strings
from tactiled.sensor.signature import Signature


@dataclass(frozen=True)
class Dataset:
    frames: Floats  #: float32 [N, pads, H, W]
    labels: Strings | None = None
    #: One group never straddles a split.
    groups: Strings | None = None
    #: Frames of one touch share a number, and `times` holds their seconds.
    touches: Ints | None = None
    times: Floats | None = None
    #: What the sensor read just before each touch, shaped like `frames`; set by `one_per_touch`.
    rest: Floats | None = None
    units: str | None = None
    signature: Signature | None = None
    #: The pads' names, where a table's headings gave them.
    pads: tuple[str, ...] | None = None
    #: Set where the daemon cut the touches out, to the time that it let a grasp settle.
    settle_s: float | None = None

    def __len__(self) -> int:
        return len(self.frames)

    def take(self, rows: Ints | Bools | slice) -> "Dataset":
        parts: dict[str, Any] = {
            name: part[rows] for name, part in vars(self).items() if isinstance(part, np.ndarray)
        }
        return replace(self, **parts)
