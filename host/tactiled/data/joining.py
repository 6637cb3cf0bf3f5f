"""Makes one data set of the pieces of several files."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from tactiled.data.dataset import Dataset
from tactiled.data.naming import clean_label, label_key
from tactiled.data.options import note
from tactiled.errors import DataError
from tactiled.inference import shape_text

MAX_BYTES_IN_MEMORY = 8 << 30


class Agreement:
    """Refuses a file whose numbers mean something else than those of the files before it."""

    def __init__(self) -> None:
        self._first: tuple[str, tuple[int, ...], str | None] | None = None
        self._set_up: tuple[str, object] | None = None
        self._pads: tuple[str, tuple[str, ...]] | None = None

    def check(self, piece: Dataset, name: str) -> None:
        self._first = other, shape, units = self._first or (name, piece.frames.shape[1:], piece.units)
        if piece.frames.shape[1:] != shape:
            raise DataError(
                f"its frames are {shape_text(piece.frames.shape[1:])}, but those of {other} are "
                f"{shape_text(shape)}. "
                "Name the files of one sensor, or pass --shape if a row is a frame."
            )
        if piece.units != units:
            raise DataError(
                f"is in {piece.units or 'no stated unit'}, but {other} is in {units or 'no stated unit'}. "
                "Pass --units, or use them apart."
            )
        if piece.pads:
            self._pads = other, pads = self._pads or (name, piece.pads)
            if piece.pads != pads:
                raise DataError(
                    f"its pads are {', '.join(piece.pads)}, but those of {other} are {', '.join(pads)}. "
                    f"Put them in one order, as with --values '{','.join(pads).replace('#', '*')}'."
                )
        if piece.signature is not None:
            self._set_up = other, signature = self._set_up or (name, piece.signature)
            if piece.signature is not signature and piece.signature != signature:
                raise DataError(
                    f"was recorded with another calibration or orientation than {other}. "
                    "Pass --sensor with your present settings to recompute both."
                )


class Spellings:
    """Makes one class of `cup`, `Cup` and `cup.`, under the first spelling seen."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def unify(self, piece: Dataset) -> Dataset:
        if piece.labels is None:
            return piece
        typed = piece.labels.tolist()
        meant = {label: self._meant(label) for label in dict.fromkeys(typed)}
        if all(label == spelling for label, spelling in meant.items()):
            return piece
        return replace(piece, labels=np.array([meant[label] for label in typed]))

    def _meant(self, typed: str) -> str:
        label = clean_label(typed)
        first = self._first.setdefault(label_key(label), label)
        if first != label:
            note(f"took the label {label!r} to be {first!r}.")
        return first


class TouchNumbers:
    """Gives every touch a number of its own, and keeps the file's number where that is free."""

    def __init__(self) -> None:
        self._used: set[int] = set()
        self._spare = 0
        self.next_file()

    def next_file(self) -> None:
        self._numbers: dict[tuple[Any, ...], int] = {}
        self._last: tuple[Any, ...] = ()

    def renumber(self, piece: Dataset) -> Dataset:
        if piece.touches is None:
            return piece
        parts = [part for part in (piece.touches, piece.labels, piece.groups) if part is not None]
        changes = np.logical_or.reduce([part[1:] != part[:-1] for part in parts])
        starts = np.flatnonzero(np.r_[True, changes])
        numbers = [self._number(key) for key in zip(*(part[starts].tolist() for part in parts), strict=True)]
        return replace(piece, touches=np.repeat(numbers, np.diff(starts, append=len(piece))))

    def _number(self, key: tuple[Any, ...]) -> int:
        if key != self._last:
            if key in self._numbers:
                raise DataError(
                    f"the rows of touch {key[0]} are not together. Sort the table by touch and time."
                )
            text = str(key[0])
            if not text:
                raise DataError("a frame has no touch number. Give it one, or delete it.")
            number = int(text) if text.isdecimal() and len(text) < 18 else self._spare
            number = self._spare if number in self._used else number
            self._numbers[key], self._last, self._spare = number, key, max(self._spare, number + 1)
            self._used.add(number)
        return self._numbers[key]


def join(pieces: Iterable[Dataset]) -> Dataset:
    """Where only some pieces have touches or groups, each frame of the others becomes its own."""
    if isinstance(pieces, list) and len(pieces) == 1:
        return pieces[0]
    # A bytearray grows in place, so the frames are never held twice.
    frames, rest = bytearray(), bytearray()
    notes = []
    for piece in pieces:
        frames += np.ascontiguousarray(piece.frames, np.float32).data
        if piece.rest is not None:
            rest += np.ascontiguousarray(piece.rest, np.float32).data
        if len(frames) > MAX_BYTES_IN_MEMORY:
            raise DataError(
                f"the frames need over {MAX_BYTES_IN_MEMORY >> 30} GiB of memory. Name fewer files."
            )
        shape = piece.frames.shape[1:]
        notes.append(replace(piece, frames=np.empty((len(piece), 0), np.float32), rest=None))
    ends = np.cumsum([len(piece) for piece in notes])
    rows = [range(end - len(piece), end) for piece, end in zip(notes, ends.tolist(), strict=True)]

    def column(name: str, fill: Any) -> Any:
        parts = [getattr(piece, name) for piece in notes]
        if all(part is None for part in parts):
            return None
        return np.concatenate(
            [fill(own) if part is None else part for part, own in zip(parts, rows, strict=True)]
        )

    touches = column("touches", lambda own: -1 - np.array(own))
    sample = np.arange(ends[-1]) if touches is None else touches
    return Dataset(
        frames=np.frombuffer(frames, np.float32).reshape(ends[-1], *shape),
        labels=column("labels", lambda own: np.full(len(own), "")),
        groups=column("groups", lambda own: np.char.add("#", sample[own].astype(str))),
        touches=touches,
        times=column("times", lambda own: np.zeros(len(own))),
        rest=np.frombuffer(rest, np.float32).reshape(-1, *shape) if 0 < len(rest) == len(frames) else None,
        units=notes[0].units,
        signature=next((piece.signature for piece in notes if piece.signature), None),
        pads=next((piece.pads for piece in notes if piece.pads), None),
        settle_s=notes[0].settle_s if len({piece.settle_s for piece in notes}) == 1 else None,
    )
