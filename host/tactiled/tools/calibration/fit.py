"""Least squares on log R = log a + b log P, which weighs every load by its relative error."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from tactiled.errors import DataError
from tactiled.sensor.calibration import Calibration, Curve
from tactiled.sensor.settings import Sensor
from tactiled.tools.calibration.measurements import Measurement

PLACE = ["pad", "row", "column"]
#: Loads must span this ratio for a slope to mean anything.
LEAST_SPAN = 1.5
OUTLIER_DEVIATIONS = 3.0
#: However alike the others are, a taxel within this of its pad is not worth naming.
LEAST_OUTLIER = 0.05


class Fit(NamedTuple):
    calibration: Calibration
    pad_curves: dict[int, Curve]
    #: The measurements, with `residual` (log, from the pad's curve) and `error` (relative, in pressure).
    table: pd.DataFrame
    #: Mean residual, by place.
    outliers: pd.Series


def fit_curves(measurements: list[Measurement], sensor: Sensor, per: Literal["pad", "taxel"]) -> Fit:
    table = pd.DataFrame(measurements, columns=list(Measurement._fields))
    overall = _curve(table)
    if overall is None:
        raise DataError(
            f"{table.pressure_kpa.nunique()} different loads give no curve. "
            "Measure two or more, the heaviest at least "
            f"{LEAST_SPAN} times the lightest, under which the resistance clearly falls."
        )
    outliers = _outliers(
        table.assign(
            residual=_residuals(table, {pad: _curve(part) or overall for pad, part in table.groupby("pad")})
        )
    )
    typical = table[~table.set_index(PLACE).index.isin(outliers.index)]
    overall = _curve(typical) or overall
    pad_curves = {pad: _curve(typical[typical["pad"] == pad]) or overall for pad in range(sensor.shape[0])}
    table["residual"] = _residuals(table, pad_curves)

    curves = {place: pad_curves[place[0]] for place in np.ndindex(sensor.shape)}
    for place, part in table.groupby(PLACE) if per == "taxel" else ():
        shared = curves[place]
        # With fewer than three loads, a taxel's own slope would be mostly noise.
        own = _curve(part) if part.pressure_kpa.nunique() >= 3 else None
        curves[place] = own or Curve(shared.a_ohm * float(np.exp(part.residual.mean())), shared.b)
    a_ohm, b = np.array([(curves[one[:3]].a_ohm, curves[one[:3]].b) for one in measurements]).T
    table["error"] = (table.resistance_ohm / a_ohm) ** (1 / b) / table.pressure_kpa - 1

    ids, source = sensor.taxel_ids(), sensor.layout().source
    taxels = {
        ids[source[place]]: curve
        for place, curve in curves.items()
        if source[place] < len(ids) and curve != overall
    }
    return Fit(Calibration(overall=overall, taxels=taxels), pad_curves, table, outliers)


def _curve(table: pd.DataFrame) -> Curve | None:
    if table.empty or table.pressure_kpa.max() < LEAST_SPAN * table.pressure_kpa.min():
        return None
    b, log_a = np.polyfit(np.log(table.pressure_kpa), np.log(table.resistance_ohm), 1)
    return Curve(float(np.exp(log_a)), float(b)) if -5 <= b <= -0.1 else None


def _residuals(table: pd.DataFrame, curves: dict[int, Curve]) -> pd.Series:
    a_ohm, b = np.array([(curves[pad].a_ohm, curves[pad].b) for pad in table["pad"]]).T
    return np.log(table.resistance_ohm / (a_ohm * table.pressure_kpa**b))


def _outliers(table: pd.DataFrame) -> pd.Series:
    """By the median's spread, since an outlier would widen the plain deviation enough to hide in it."""
    means = table.groupby(PLACE).residual.mean()
    away = means - means.groupby("pad").transform("median")
    deviation = 1.4826 * away.abs().median()
    return away[(away.abs() > max(OUTLIER_DEVIATIONS * deviation, LEAST_OUTLIER)) & (len(means) >= 5)]
