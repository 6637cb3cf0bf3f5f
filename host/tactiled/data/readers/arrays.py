"""NPZ, NPY, MAT and HDF5: named arrays, one of which holds the frames."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from tactiled.arrays import Strings
from tactiled.data.dataset import Dataset
from tactiled.data.naming import names_a_column
from tactiled.data.options import DataOptions, Shape
from tactiled.data.readers import MAX_TAXELS, PIECE_VALUES
from tactiled.data.readers.containers import Array, open_arrays
from tactiled.data.readers.roles import find_roles, in_seconds, plain
from tactiled.data.readers.shapes import shape_of_matrix, shape_of_row
from tactiled.data.sources import Source
from tactiled.errors import DataError
from tactiled.inference import shape_text
from tactiled.sensor.signature import Signature

#: Of the NPZ files that `export` writes.
VERSION = 1
_FRAME_NAMES = ("frames", "pressure", "pressures", "tactile", "images", "data", "x")


def read(source: Source, options: DataOptions) -> Iterator[Dataset]:
    with source.open() as file, open_arrays(file, source.suffix) as arrays:
        if "tactiled_version" in arrays and int(arrays["tactiled_version"][()]) > VERSION:
            raise DataError("was exported by a newer tactiled. Upgrade tactiled to read it.")
        name = _frames_name(arrays, options)
        frames, notes = arrays[name], _annotations(arrays, name, options)
        counts = {len(part) for part in notes.values() if isinstance(part, np.ndarray)}
        frames, shape = _frames_first(frames, counts, source.suffix == ".mat", options)
        taxels = math.prod(shape)
        total, left_over = divmod(math.prod(frames.shape), taxels)
        if taxels > MAX_TAXELS or left_over:
            raise DataError(
                f"an array of {frames.shape} cannot be read as frames of {shape_text(shape)}. Pass --shape."
            )
        for role, part in notes.items():
            if isinstance(part, np.ndarray) and len(part) != total:
                raise DataError(
                    f"has {total} frames but {len(part)} {role}. There must be one for each frame."
                )
        everything = Dataset(np.empty((total, 0), np.float32), **notes)
        if (order := _touch_order(everything)) is not None:
            frames, everything = np.asarray(frames[:]).reshape(total, -1)[order], everything.take(order)
        rows_per_frame, step = frames.shape[0] // total, max(1, PIECE_VALUES // taxels)
        for start in range(0, total, step):
            values = frames[start * rows_per_frame : (start + step) * rows_per_frame]
            piece = everything.take(slice(start, start + step))
            with np.errstate(over="ignore"):  # what overflows is refused later, as infinite
                values = np.asarray(values, np.float32).reshape(-1, *shape)
            yield replace(piece, frames=values)


def _frames_name(arrays: dict[str, Array], options: DataOptions) -> str:
    numeric = [name for name, array in arrays.items() if array.dtype.kind in "buif" and array.shape]
    if options.values:
        found = [name for name in numeric if options.values.strip("/") in (name, name.rpartition("/")[2])]
    else:
        known = (
            [name for name in numeric if plain(name.rpartition("/")[2]) == usual] for usual in _FRAME_NAMES
        )
        grids = [name for name in numeric if sum(side > 1 for side in arrays[name].shape) > 1]
        found = next(filter(None, known), grids or numeric)
    if len(found) != 1:
        listed = ", ".join(numeric[:8]) or "none"
        raise DataError(
            f"which array holds the frames? Name it with --values. Its arrays of numbers: {listed}."
        )
    if 0 in arrays[found[0]].shape:
        raise DataError("holds no frames.")
    return found[0]


def _annotations(arrays: dict[str, Array], frames_name: str, options: DataOptions) -> dict[str, Any]:
    folder = frames_name.rpartition("/")[0]
    # Arrays that lie beside the frames come first, so that train/frames gets train/labels.
    paths = sorted(set(arrays) - {frames_name}, key=lambda path: (path.rpartition("/")[0] != folder, path))
    names = [path.rpartition("/")[2] for path in paths]
    roles = find_roles(names, options)
    if "labels" not in roles and options.label_from is None and "y" in (lower := [*map(str.lower, names)]):
        roles["labels"] = lower.index("y")
    for role, choice in (("labels", options.label_from), ("groups", options.group_from)):
        if names_a_column(choice) and role not in roles:
            raise DataError(f"has no array called {choice!r}. Its arrays: {', '.join(arrays)}.")
    notes: dict[str, Any] = {}
    for role, place in roles.items():
        values = np.asarray(arrays[paths[place]][()])
        if role == "labels" and values.ndim == 2 and min(values.shape) > 1 and _is_one_hot(values):
            values = values.argmax(axis=1)
        values = values.ravel()
        if role == "times":
            notes[role] = in_seconds(values.astype(np.float64), names[place])
        elif role == "units":
            notes[role] = str(_as_text(values)[0])
        else:
            notes[role] = values if role == "touches" and values.dtype.kind in "iu" else _as_text(values)
    if "signature" in arrays and "tactiled_version" in arrays:
        notes["signature"] = msgspec.json.decode(str(arrays["signature"][()]), type=Signature)
    if "settle_s" in arrays and "tactiled_version" in arrays:
        notes["settle_s"] = float(arrays["settle_s"][()])
    return notes


def _is_one_hot(values: np.ndarray) -> bool:
    return values.dtype.kind in "buif" and bool(((values != 0).sum(axis=1) == 1).all())


def _as_text(values: np.ndarray) -> Strings:
    if values.dtype.kind == "f":  # MATLAB keeps class numbers as doubles.
        return np.array(["" if math.isnan(value) else f"{value:.15g}" for value in values.tolist()])
    if values.dtype.kind in "SO":
        return np.array([item.decode() if isinstance(item, bytes) else str(item) for item in values])
    return values.astype(str)


def _frames_first(frames: Array, counts: set[int], matlab: bool, options: DataOptions) -> tuple[Array, Shape]:
    """The array with time as its first axis, and the shape of one frame."""
    sides = frames.shape
    if len(sides) == 1:
        return frames, shape_of_row(sides[0], options)
    if len(sides) > 4:
        raise DataError(f"its frames have the shape {sides}. Save them as (N, H, W) or (N, pads, H, W).")
    if len(sides) == 2:
        if counts == {sides[1]} and sides[0] not in counts:
            return np.asarray(frames[:]).T, shape_of_row(sides[0], options)
        known_rows = sides[0] in counts
        return frames, shape_of_row(sides[1], options) if known_rows else shape_of_matrix(*sides, options)
    first, last = ((1, *part)[-3:] for part in (sides[1:], sides[:-1]))
    if len(sides) == 4 and sides[3] == 1 and 1 not in sides[1:3] and sides[0] in (counts or sides):
        first = (1, *sides[1:3]) if sides[1] == sides[2] and options.shape is None else first
    wanted = options.shape or options.likely_shape
    if counts and (sides[0] in counts) != (sides[-1] in counts):
        time_is_last = sides[-1] in counts
    elif wanted in (first, last):
        time_is_last = wanted != first
    elif not matlab or options.shape:
        time_is_last = False
    elif (sides[0] == sides[1]) != (sides[-2] == sides[-1]):
        time_is_last = sides[0] == sides[1]
    else:
        raise DataError(
            f"in an array of {sides}, either the first or the last axis could count the frames. "
            f"Pass --shape {shape_text(first)} or --shape {shape_text(last)}."
        )
    pads, height, width = last if time_is_last else first
    if options.shape and math.prod(options.shape) != pads * height * width:
        raise DataError(f"its frames are {shape_text((pads, height, width))}, which --shape does not fit.")
    frames = np.moveaxis(np.asarray(frames[:]), -1, 0) if time_is_last else frames
    return frames, options.shape or (pads, height, width)


def _touch_order(everything: Dataset) -> np.ndarray | None:
    """The order that brings the frames of each touch together, or None if they are."""
    if everything.touches is None:
        return None
    keys = [part for part in (everything.touches, everything.labels, everything.groups) if part is not None]
    _, first_row, touch = np.unique(np.rec.fromarrays(keys), return_index=True, return_inverse=True)
    rank = first_row[touch]
    return None if (np.diff(rank) >= 0).all() else np.argsort(rank, kind="stable")
