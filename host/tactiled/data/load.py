"""Reads anything that a command takes as DATA."""

import importlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from tactiled.data.dataset import Dataset
from tactiled.data.joining import Agreement, Spellings, TouchNumbers, join
from tactiled.data.naming import Named, name_sources, names_a_column
from tactiled.data.options import DataOptions, note
from tactiled.data.readers import PIECE_VALUES
from tactiled.data.sources import Source, find_sources
from tactiled.errors import DataError, SettingsError

Paths = Iterable[Path | str]
_READERS = {"arrays": "arrays", "text": "text", "image": "images", "recording": "recordings"}
_KPA_PER_UNIT = {"kpa": 1.0, "pa": 1e-3, "mpa": 1e3, "bar": 100.0, "mbar": 0.1, "psi": 6.894757}
_KPA_PER_UNIT |= {"mmhg": 0.1333224, "n/cm2": 10.0, "kg/cm2": 98.0665, "g/cm2": 0.0980665}


def load(paths: Paths, options: DataOptions | None = None, labelled: bool = False) -> Dataset:
    """Every frame, in order. With `labelled`, a missing label is an error that says how to give one."""
    return join(stream(paths, options, labelled))


def stream(paths: Paths, options: DataOptions | None = None, labelled: bool = False) -> Iterator[Dataset]:
    """The same frames in pieces of a few megabytes. A touch may go on in the next piece."""
    waiting: list[Dataset] = []
    size = 0
    for piece in _pieces(paths, options or DataOptions(), labelled):
        if waiting and (size + piece.frames.size > PIECE_VALUES or _fields(piece) != _fields(waiting[0])):
            yield join(waiting)
            waiting, size = [], 0
        waiting.append(piece)
        size += piece.frames.size
    if not waiting:
        raise DataError("the data holds no frames.")
    yield join(waiting)


def _fields(piece: Dataset) -> tuple[object, ...]:
    return (
        piece.touches is None,
        piece.times is None,
        piece.labels is None,
        piece.groups is None,
        piece.settle_s,
    )


def _pieces(paths: Paths, options: DataOptions, labelled: bool) -> Iterator[Dataset]:
    agreement, spellings, touches = Agreement(), Spellings(), TouchNumbers()
    with ExitStack() as closing:
        sources = find_sources(paths, closing)
        if options.sensor and not any(source.kind == "recording" for source in sources):
            raise DataError("--sensor recomputes recordings from their raw counts, and this data has none.")
        names, advice = name_sources(sources, options)
        for source, named in zip(sources, names, strict=True):
            reader = importlib.import_module(f"tactiled.data.readers.{_READERS[source.kind]}")
            touches.next_file()
            count = 0
            try:
                for piece in reader.read(source, options):
                    piece = _in_pressure(
                        _named(piece, source, named, options, len(sources) > 1), options, count
                    )
                    piece = spellings.unify(piece)
                    if labelled:
                        _require_labels(piece, advice, count)
                    if source is sources[0] and count == 0:
                        _note_polarity(piece, options)
                    agreement.check(piece, source.name)
                    count += len(piece)
                    yield touches.renumber(piece)
            except SettingsError:
                raise
            except DataError as error:
                raise DataError(f"{source.name}: {error}") from None
            except Exception as error:
                if isinstance(error, OSError) and error.filename:
                    raise
                # The libraries behind the readers have no common error for a damaged file.
                cause = str(error).partition("\n")[0][:120] or type(error).__name__
                raise DataError(f"{source.name}: damaged, or not what its name says ({cause}).") from error


def _named(piece: Dataset, source: Source, named: Named, options: DataOptions, several: bool) -> Dataset:
    labels, groups = piece.labels, piece.groups
    if source.kind == "image" and any(map(names_a_column, (options.label_from, options.group_from))):
        raise DataError("an image has no columns. Take labels and groups from 'folder', 'file' or a pattern.")
    if named.label and (options.label_from or (labels is None and source.kind != "recording")):
        labels = np.full(len(piece), named.label)
        # Frames of one take resemble each other more than they do tomorrow's.
        if (
            groups is None
            and several
            and piece.touches is None
            and (len(piece) > 1 or piece.times is not None)
        ):
            groups = np.full(len(piece), source.name)
    if named.group:
        groups = np.full(len(piece), named.group)
    labels = None if options.label_from == "none" else labels
    return replace(piece, labels=labels, groups=None if options.group_from == "none" else groups)


def _in_pressure(piece: Dataset, options: DataOptions, frames_before: int) -> Dataset:
    frames, units = piece.frames, piece.units
    if not np.isfinite(frames).all():
        frame = frames_before + int(np.isfinite(frames).all(axis=(1, 2, 3)).argmin()) + 1
        raise DataError(
            f"frame {frame} holds NaN or infinite values. Replace them, with 0 where no taxel is."
        )
    if piece.times is not None and not np.isfinite(piece.times).all():
        frame = frames_before + int(np.isfinite(piece.times).argmin()) + 1
        raise DataError(f"the time of frame {frame} is NaN or infinite. Correct it.")
    if units is None or units.strip().lower() in ("", "raw"):
        units = options.units
    if options.invert is not None:
        if piece.signature:
            raise DataError("is in pressure already, so --invert does not apply. Leave it out.")
        if frames.max() > options.invert:
            raise DataError(
                f"holds {frames.max():g}, above --invert {options.invert:g}. Give the full-scale reading."
            )
        frames, units = np.float32(options.invert) - frames, units or f"counts below {options.invert:g}"
    if units and (factor := _KPA_PER_UNIT.get(units.lower().replace("²", "2").replace("^", "").strip())):
        frames, units = frames if factor == 1 else frames * np.float32(factor), "kPa"
    return replace(piece, frames=frames, units=units)


def _require_labels(piece: Dataset, advice: str, frames_before: int) -> None:
    if piece.labels is None:
        raise DataError(f"has no labels; {advice or 'name their source with --label-from.'}")
    if (missing := piece.labels == "").any():
        raise DataError(
            f"frame {frames_before + int(missing.argmax()) + 1} has no label. Give it one or delete it."
        )


def _note_polarity(piece: Dataset, options: DataOptions) -> None:
    """A pad that rises under pressure leaves most taxels near its lowest reading."""
    if piece.units is None and options.invert is None:
        low, middle, high = np.percentile(piece.frames[:64], [0, 50, 100])
        if middle > 0.4 * high and high > low:
            note(
                "most readings are far above zero. "
                "If pressure lowers them, pass --invert with the full-scale reading."
            )
