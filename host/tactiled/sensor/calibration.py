"""The stored result of `tactile calibrate`: R = a·P^b for the sensor, or for each taxel."""

from pathlib import Path
from typing import Annotated

import msgspec

from tactiled.errors import SettingsError

VERSION = 1
MAX_BYTES = 1_000_000


class Curve(msgspec.Struct, frozen=True):
    a_ohm: Annotated[float, msgspec.Meta(gt=0)]
    b: Annotated[float, msgspec.Meta(ge=-5, le=-0.1)]


class Calibration(msgspec.Struct, frozen=True, kw_only=True):
    version: int = VERSION
    #: For every taxel without a curve of its own.
    overall: Curve
    #: By `Sensor.taxel_ids`, so that a curve follows its taxel through flips.
    taxels: dict[int, Curve] = {}

    def curves(self, ids: list[int]) -> tuple[list[float], list[float]]:
        chosen = [self.taxels.get(taxel, self.overall) for taxel in ids]
        return [curve.a_ohm for curve in chosen], [curve.b for curve in chosen]


class _Versioned(msgspec.Struct):
    version: int


def load_calibration(path: Path) -> Calibration:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES)
        version = msgspec.json.decode(text, type=_Versioned).version
        if version != VERSION:
            raise SettingsError(f"{path}: a calibration of version {version}. Upgrade tactiled to read it.")
        return msgspec.json.decode(text, type=Calibration)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{path}: not a file from `tactile calibrate` ({error}).") from None
