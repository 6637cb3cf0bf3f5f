"""The palm paper's studies of a sensor (its figures 9 and 10), from a fit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tactiled.sensor.settings import Sensor
from tactiled.tools.calibration.fit import PLACE, Fit
from tactiled.training.report import Chart, Report, Section, Table

AXES = ("Pressure (kPa)", "Resistance (Ω)")


def calibration_report(fit: Fit, sensor: Sensor) -> Report:
    table = fit.table
    sections = [
        *_curves(fit, sensor),
        *_groups(table, sensor),
        *_outliers(fit),
        *_hysteresis(table),
        *_repeatability(table),
    ]
    about: dict[str, str | int] = {
        "sensor": sensor.name,
        "measurements": len(table),
        "taxels": table.groupby(PLACE).ngroups,
        "loads": f"{table.pressure_kpa.min():.4g} to {table.pressure_kpa.max():.4g} kPa",
    }
    titles = {section.title for section in sections}
    wanted = {
        "Hysteresis": "go up through the loads and down again",
        "Repeatability": "lift one load and put it back a few times",
    }
    notes = [
        f"{title} was not measured: on one spot, {how}."
        for title, how in wanted.items()
        if title not in titles
    ]
    return Report(title="Calibration", about=about, notes=notes, sections=sections)


def _curves(fit: Fit, sensor: Sensor) -> Iterator[Section]:
    names = [pad.name for pad in sensor.pads] or [sensor.name]
    rows: list[list[str | int | float]] = [
        [
            names[pad],
            f"{fit.pad_curves[pad].a_ohm:,.0f}",
            f"{fit.pad_curves[pad].b:.3f}",
            f"{part.error.abs().median():.1%}",
        ]
        for pad, part in fit.table.groupby("pad")
    ]
    caption = "R = a·P^b. The error is in pressure, on the measurements that were fitted."
    yield Table("Curves", ["Pad", "a (Ω)", "b", "Median error"], rows, caption)
    by_load = fit.table.groupby("pressure_kpa").resistance_ohm
    mean, spread, overall = by_load.mean(), 3 * by_load.std().fillna(0), fit.calibration.overall
    series = {"mean": mean, "mean + 3 SD": mean + spread, "mean − 3 SD": mean - spread}
    fitted = {"fit": [overall.a_ohm * load**overall.b for load in mean.index]}
    yield Chart(
        "The ±3 SD band",
        *AXES,
        mean.index.tolist(),
        {name: part.tolist() for name, part in series.items()} | fitted,
    )
    band: list[list[str | int | float]] = [
        [f"{load:.4g}", f"{mean[load]:,.0f}", f"{spread[load]:,.0f}", int(count)]
        for load, count in by_load.size().items()
    ]
    yield Table("Resistance by load", ["kPa", "Mean (Ω)", "3 SD (Ω)", "Measurements"], band)


def _groups(table: pd.DataFrame, sensor: Sensor) -> Iterator[Section]:
    _, height, width = sensor.shape
    edges = table.row.isin((0, height - 1)).astype(int) + table.column.isin((0, width - 1))
    table = table.assign(group=edges.map({2: "corner", 1: "side", 0: "middle"}))
    rows: list[list[str | int | float]] = [
        [
            str(name),
            part.groupby(PLACE).ngroups,
            f"{np.expm1(part.residual.mean()):+.1%}",
            f"{part.residual.std(ddof=0):.1%}",
        ]
        for name, part in table.groupby("group")
    ]
    yield Table("Corner, side and middle", ["Group", "Taxels", "Resistance against the curve", "SD"], rows)
    yield _lines("Resistance by group", table, "group")


def _outliers(fit: Fit) -> Iterator[Section]:
    rows: list[list[str | int | float]] = [
        [*map(int, place), f"{np.expm1(away):+.0%}"] for place, away in fit.outliers.items()
    ]
    caption = "Left out of their pad's curve; --per taxel gives each its own." if rows else "There are none."
    yield Table("Outlying taxels", ["Pad", "Row", "Column", "Resistance against its pad"], rows, caption)


def _directions(table: pd.DataFrame) -> pd.DataFrame:
    """A load that follows a heavier one on its taxel is on the way down."""
    falling = table.groupby(PLACE).pressure_kpa.diff() < 0
    return table.assign(direction=falling.map({False: "loading", True: "unloading"}))


def _hysteresis(table: pd.DataFrame) -> Iterator[Section]:
    table = _directions(table)
    both = table.pivot_table("resistance_ohm", [*PLACE, "pressure_kpa"], "direction").dropna()
    if "unloading" not in both or both.empty:
        return
    gaps = (both.unloading / both.loading - 1).groupby("pressure_kpa").mean()
    rows: list[list[str | int | float]] = [[f"{load:.4g}", f"{gap:+.1%}"] for load, gap in gaps.items()]
    yield Table("Hysteresis", ["kPa", "Resistance unloading, against loading"], rows)
    yield _lines("Loading and unloading", both.stack().rename("resistance_ohm").reset_index(), "direction")


def _repeatability(table: pd.DataFrame) -> Iterator[Section]:
    repeats = _directions(table).groupby([*PLACE, "pressure_kpa", "direction"]).resistance_ohm
    table = table.assign(
        count=repeats.transform("size"),
        turn=repeats.cumcount() + 1,
        share=table.resistance_ohm / repeats.transform("mean"),
    )
    table = table[table["count"] > 1].assign(variation=repeats.transform("std") / repeats.transform("mean"))
    table = table.dropna(subset="count")
    if table.empty:
        return
    rows: list[list[str | int | float]] = [
        [f"{load:.4g}", int(part["count"].max()), f"{part.variation.mean():.1%}"]
        for load, part in table.groupby("pressure_kpa")
    ]
    yield Table("Repeatability", ["kPa", "Repeats", "SD over mean"], rows)
    drift = table.groupby("turn").share.mean() * 100
    yield Chart(
        "Repeated loads",
        "Repeat",
        "Resistance (% of its mean)",
        drift.index.tolist(),
        {"mean": drift.tolist()},
    )


def _lines(title: str, table: pd.DataFrame, by: str) -> Chart:
    means = table.pivot_table("resistance_ohm", "pressure_kpa", by)
    return Chart(
        title, *AXES, means.index.tolist(), {str(name): part.tolist() for name, part in means.items()}
    )
