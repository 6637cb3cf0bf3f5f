"""Pressure pictures and damage that tests and benchmarks share."""

import numpy as np

from tactiled.emulator import objects

PALM = (1, 16, 16)


def spots(*places, shape=PALM):
    """Each place is (row, column, kPa); rows and columns may be slices."""
    frame = np.zeros(shape)
    for row, column, kpa in places:
        frame[0, row, column] = kpa
    return frame


def thing(name="golf_ball", seed=0, shape=PALM):
    return objects.press(name, shape, np.random.default_rng(seed))


def relative_error(seen, truth):
    return np.linalg.norm(seen - truth) / np.linalg.norm(truth)


def damage(data, random):
    """One of the things that happen to bytes on a line; never nothing."""
    at, length = random.randrange(len(data)), random.choice((1, 1, 2, 5, 40))
    head, part, tail = data[:at], data[at : at + length], data[at + length :]
    kind = random.randrange(5)
    if kind == 0:
        return head + bytes([data[at] ^ 1 << random.randrange(8)]) + data[at + 1 :]
    if kind == 1:
        return head + tail
    if kind == 2:
        return head + part + part + tail
    if kind == 3:
        return head + random.randbytes(length) + part + tail
    return head
