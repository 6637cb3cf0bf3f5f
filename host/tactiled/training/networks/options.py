"""The settings that networks take, checked before any work is done."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tactiled.errors import DataError

MAX_PX = 512
MAX_EPOCHS = 10_000
SEARCHED_RATES = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1)


@dataclass(frozen=True)
class Options:
    """What is None or empty is left to the network."""

    resolution: tuple[int, int] | None
    frozen: bool
    weights: Path | None
    #: More than one: choose by validation.
    learning_rates: tuple[float, ...]
    epochs: int | None


def read_options(given: Mapping[str, Any]) -> Options:
    epochs, rate, weights = given.get("epochs"), given.get("learning_rate"), given.get("weights")
    if epochs is not None and not 1 <= epochs <= MAX_EPOCHS:
        raise DataError(f"--epochs is {epochs}. Give a number from 1 to {MAX_EPOCHS}.")
    if given.get("frozen") and (epochs is not None or rate is not None):
        raise DataError("--frozen solves for the last layer, so leave out --epochs and --learning-rate.")
    return Options(
        resolution=None if given.get("resolution") is None else _resolution(str(given["resolution"])),
        frozen=bool(given.get("frozen")),
        weights=None if weights is None else Path(weights),
        learning_rates=() if rate is None else _learning_rates(str(rate)),
        epochs=epochs,
    )


def _resolution(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"(\d{1,9})(?:[x×](\d{1,9}))?", text.strip().lower()):
        size = int(match[1]), int(match[2] or match[1])
        if min(size) >= 2 and max(size) <= MAX_PX:
            return size
    raise DataError(f"the resolution is {text!r}. Give sides from 2 to {MAX_PX}, such as 128 or 112x200.")


def _learning_rates(text: str) -> tuple[float, ...]:
    if text.strip().lower() == "search":
        return SEARCHED_RATES
    try:
        if 0 < float(text) <= 1:
            return (float(text),)
    except ValueError:
        pass
    raise DataError(f"--learning-rate is {text!r}. Give a number above 0 and up to 1, or `search`.")
