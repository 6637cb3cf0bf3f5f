"""Recovers each taxel's conductance from what the ADC read.

Conductances here are relative to the sense resistor's, and readings to full scale. With ideal
drivers a taxel's share of its column is A = G / (1 + ΣG), so G = A / headroom, where the headroom is
one less the column's total. Drivers of resistance r sag, and lift the idle rows: the readings are
V = (I + rY)⁻¹ A, where Y = diag(row sums of G) − A Gᵀ is the admittance between the rows. Y depends
on the answer, so A = V + rYV is iterated.

Between frames the processor's caches go cold, and then each different part of NumPy costs ten times
more than its arithmetic. So every operand here is a float array of one shape: masks are zeros and
ones, constants are filled out, and sums are spread by multiplying with a matrix of ones.
"""

import numpy as np

from tactiled.arrays import Floats

#: Keeps a saturated column finite.
LEAST_HEADROOM = 4 / 1023
#: A total is taken up to a frame before its readings. Past this disagreement the load changed between.
TORN = 0.05
#: Iteration stops when another pass would move a conductance by about this share.
TOLERANCE = 0.004
MOST_PASSES = 60


class Inverse:
    """Each method takes `readings` that are zero where none was sent, and `unsent`, the rest conductance
    there and zero elsewhere. It returns the conductances and the headroom that each taxel had.
    """

    def __init__(self, shape: tuple[int, int], driver: float) -> None:
        rows, columns = shape
        self._down, self._across = np.ones((rows, rows)), np.full((columns, columns), driver)
        self._one, self._driver, self._least = (
            np.full(shape, value) for value in (1.0, driver, LEAST_HEADROOM)
        )

    def of_divider(self, readings: Floats, unsent: Floats, totals: Floats) -> tuple[Floats, Floats]:
        one, down = self._one, self._down
        measured = one - totals
        disagreement = (one - down.dot(readings)) / (one + down.dot(unsent)) - measured
        if max(map(abs, disagreement[0].tolist())) > TORN:
            measured = measured + disagreement * (np.abs(disagreement) > TORN)
        headroom = np.maximum(measured, self._least)
        shares = volts = readings + unsent * headroom
        conductance = shares / headroom
        # A column at full scale says nothing of its load, and may be stuck: it must not sway the others.
        blind = [column for column, left in enumerate(measured[0].tolist()) if left <= LEAST_HEADROOM]
        last = 0.0
        for _ in range(MOST_PASSES):
            if blind:
                conductance[:, blind] = 0
            sag = conductance.dot(self._across)
            worst = sag.item(sag.argmax())
            if abs(worst - last) * min(worst, 1.0) < TOLERANCE * (1.0 if last else 0.01):
                break
            last = worst
            lift = sag * volts - (shares * self._driver).dot(conductance.T).dot(volts)
            shares = volts + lift
            headroom = np.maximum(measured - down.dot(lift), self._least)
            if worst > 0.5:
                # No share is over the whole. Unchecked, a shorted taxel would make this run away.
                shares = np.clip(shares, -headroom, one - headroom)
            conductance = shares / headroom
        return shares / headroom if blind else conductance, headroom

    def of_amplifier(self, readings: Floats, unsent: Floats) -> tuple[Floats, Floats]:
        """With the columns held at ground, only the selected row's sag is left."""
        volts = readings + unsent
        return volts / np.maximum(self._one - volts.dot(self._across), self._least), self._one
