"""The matrix as a resistor network, solved by nodal analysis. Both stand-ins for a board read it."""

from typing import NamedTuple

import numpy as np

from tactiled.arrays import Floats
from tactiled.sensor.settings import Sensor

AMPLIFIER_OHM = 100.0


class Response(NamedTuple):
    """The network is linear, so this is all that there is to know of it."""

    #: [rows, columns]: what each row, driven high, adds to each column, as a share of the supply.
    transfer: Floats
    #: Each column with every row low.
    bias: Floats
    source_ohm: Floats


def solve_circuit(sensor: Sensor, siemens: Floats) -> Response:
    """`siemens` is each taxel's conductance, [rows, columns] in wire order."""
    driver = 1 / max(sensor.driver_ohm + sensor.series_ohm, 1e-3)
    row_load = driver + siemens.sum(axis=1)
    nothing = np.zeros(siemens.shape[1])
    if sensor.amplified:
        return Response(
            siemens * (driver / row_load * sensor.sense_ohm)[:, None], nothing, nothing + AMPLIFIER_OHM
        )
    column_load = 1 / sensor.sense_ohm + siemens.sum(axis=0)
    shares = siemens / column_load
    transfer = np.linalg.solve(np.diag(row_load) - shares @ siemens.T, shares) * driver
    return Response(transfer, 1 - transfer.sum(axis=0) if sensor.pull_up else nothing, 1 / column_load)
