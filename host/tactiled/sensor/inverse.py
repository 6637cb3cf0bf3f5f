"""Recovers each taxel's conductance from what the ADC read.

Conductances here are relative to the sense resistor's, and readings to full scale. With ideal
drivers a taxel's share of its column is A = G / (1 + ΣG), so G = A / headroom, where the headroom is
one less the column's total. Drivers of resistance r sag, and lift the idle rows: the readings are
V = (I + rY)⁻¹ A, where Y = diag(row sums of G) − A Gᵀ is the admittance between the rows. Y depends
on the answer, so A = V + rYV is iterated.
"""

import numpy as np

from tactiled.arrays import Bools, Floats

#: Keeps a saturated column finite.
LEAST_HEADROOM = 4 / 1023
#: A total is taken up to a frame before its readings. Past this disagreement the load changed between.
TORN = 0.05
#: Iteration stops when another pass would move a conductance by about this share.
TOLERANCE = 0.004
MOST_PASSES = 60


def invert_divider(
    readings: Floats, sent: Bools, totals: Floats, rest: Floats, driver: float
) -> tuple[Floats, Floats]:
    """Returns conductance [rows, columns], `rest` where not `sent`, and each column's headroom.

    `readings` must be zero where not sent.
    """
    unsent = np.where(sent, 0.0, rest)
    down, across = _ONES[: readings.shape[0]], _ONES[: readings.shape[1]]
    implied = (1.0 - down.dot(readings)) / (1.0 + down.dot(unsent))
    measured = 1.0 - totals
    np.copyto(measured, implied, where=np.abs(measured - implied) > TORN)
    headroom = np.maximum(measured, LEAST_HEADROOM)
    shares = volts = readings + unsent * headroom
    conductance = shares / headroom
    last = 0.0
    for _ in range(MOST_PASSES):
        sag = conductance.dot(across) * driver
        worst = sag[sag.argmax()]
        if abs(worst - last) * min(worst, 1.0) < TOLERANCE * (1.0 if last else 0.01):
            break
        last = worst
        lift = sag[:, None] * volts - (shares * driver).dot(conductance.T).dot(volts)
        shares = volts + lift
        headroom = np.maximum(measured - down.dot(lift), LEAST_HEADROOM)
        conductance = shares / headroom
    return np.where(sent, conductance, rest), headroom


def invert_amplifier(readings: Floats, sent: Bools, rest: Floats, driver: float) -> tuple[Floats, Floats]:
    """The same for columns held at ground by an amplifier: only the selected row's sag is left."""
    volts = np.where(sent, readings, rest)
    row_volts = np.maximum(1.0 - driver * volts.sum(axis=1, keepdims=True), LEAST_HEADROOM)
    return np.where(sent, volts / row_volts, rest), _ONES[: readings.shape[1]]


# Summing by a dot product is several times quicker than `sum` on arrays this small.
_ONES = np.ones(64)
