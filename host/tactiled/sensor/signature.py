"""What the numbers in a frame mean, so that a model can tell when that has changed."""

from collections.abc import Callable

import msgspec
import numpy as np

from tactiled.arrays import Floats
from tactiled.errors import ModelError


class Signature(msgspec.Struct, frozen=True):
    """Tuples run over the published frame, flat and row-major."""

    shape: tuple[int, int, int]
    #: The pair of board lines behind each taxel, as one number; -1 where there is none.
    taxels: tuple[int, ...]
    #: R = a·P^b, with one value for the whole sensor or one a taxel.
    a_ohm: tuple[float, ...]
    b: tuple[float, ...]
    calibrated: bool


def converter(present: Signature, taught: Signature) -> Callable[[Floats], Floats]:
    """Turns frames [..., pads, H, W] of the present set-up into what the taught one would have given."""
    if present == taught:
        return lambda frames: frames
    place = {taxel: index for index, taxel in enumerate(present.taxels) if taxel >= 0}
    if set(place) != set(taught.taxels) - {-1}:
        raise ModelError(
            "the model was taught with other pins, pads or masks than the sensor has now. "
            "Restore that wiring, or record and train again."
        )
    source = np.array([place.get(taxel, 0) for taxel in taught.taxels])
    wired = np.array(taught.taxels) >= 0
    a, b = (np.broadcast_to(part, len(present.taxels))[source] for part in (present.a_ohm, present.b))
    gain = (a / np.array(taught.a_ohm)) ** (1 / np.array(taught.b)) * wired
    power = b / np.array(taught.b)
    if taught.calibrated and not (np.allclose(gain[wired], 1) and np.allclose(power[wired], 1)):
        # A better fit of the same pad wants converting and a new pad does not, and we cannot tell which.
        raise ModelError(
            "the model was taught with another calibration than the sensor has now. "
            "Restore that calibration, or train again with --sensor."
        )

    def convert(frames: Floats) -> Floats:
        lead = frames.shape[:-3]
        flat = frames.reshape(*lead, -1)[..., source]
        return (gain * flat**power).astype(np.float32).reshape(*lead, *taught.shape)

    return convert
