"""Moves for `tactile emulate`: waiting for a host, and pressing a data set."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tactiled.data.options import DataOptions
from tactiled.data.samples import load_samples
from tactiled.emulator.hand import Move, press
from tactiled.emulator.stand import Stand
from tactiled.errors import DataError


def wait_for_host(stand: Stand) -> Iterator[Move]:
    """Leaves the sensor untouched until a host has had time to learn its rest level."""
    nothing = np.zeros(stand.sensor.shape)
    while not stand.device.driven_pins():
        yield Move(0.1, nothing)
    yield Move(1.0, nothing)


def press_data(
    paths: list[Path], options: DataOptions, shape: tuple[int, int, int], scale: float | None, hold_s: float
) -> Iterator[Move]:
    samples = load_samples(paths, replace(options, likely_shape=shape))
    if samples.frames.shape[1:] != shape:
        raise DataError(
            f"the frames are {samples.frames.shape[1:]} and the sensor is {shape}. "
            "Name another with --sensor."
        )
    if samples.units != "kPa" and scale is None:
        raise DataError("the data has no pressure units. State the kPa of one unit with --scale.")
    labels = itertools.repeat("unlabelled") if samples.labels is None else samples.labels.tolist()
    gain = 1.0 if samples.units == "kPa" else scale or 0.0
    return itertools.chain.from_iterable(
        press(frame * gain, hold_s, label=label) for frame, label in zip(samples.frames, labels, strict=False)
    )
