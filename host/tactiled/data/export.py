"""Writes a stream of frames as CSV, NPZ or PNG images, which the readers take back."""

import csv
import io
import itertools
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from tactiled.arrays import Floats
from tactiled.data.dataset import Dataset
from tactiled.data.files import written
from tactiled.data.joining import join
from tactiled.data.readers.arrays import VERSION
from tactiled.errors import DataError

_COLUMNS = {"label": "labels", "group": "groups", "touch": "touches", "time": "times"}
_WHITE = 65535


def write_csv(pieces: Iterable[Dataset], path: Path) -> int:
    """A frame a row. Each of the writers returns the number of frames."""
    count, header = 0, None
    with written(path) as file:
        for piece in pieces:
            columns = {
                name: part for name, field in _COLUMNS.items() if (part := getattr(piece, field)) is not None
            }
            if piece.units:
                columns["units"] = np.full(len(piece), piece.units)
            if header is None:
                header = list(columns)
                # The byte-order mark is how Excel knows UTF-8; it would cling to a taxel's name elsewhere.
                text = ",".join(header + _taxel_names(piece.frames.shape[1:])) + "\n"
                file.write(text.encode("utf-8-sig" if header else "utf-8"))
            elif list(columns) != header:
                differing = ", ".join(sorted(set(columns) ^ set(header)))
                raise DataError(f"only some of the data has {differing}. Export the files apart, or as NPZ.")
            for start in range(0, len(piece), 256):
                rows = slice(start, start + 256)
                notes = zip(*(part[rows].tolist() for part in columns.values()), strict=True)
                values = _decimal_rows(piece.frames[rows])
                lines = (_cells(row) + line + b"\n" for row, line in itertools.zip_longest(notes, values))
                file.write(b"".join(lines))
            count += len(piece)
    return count


def _taxel_names(shape: tuple[int, ...]) -> list[str]:
    return [f"p{pad}_" * (shape[0] > 1) + f"r{row}_c{column}" for pad, row, column in np.ndindex(shape)]


def _cells(row: tuple[object, ...] | None) -> bytes:
    if row is None:
        return b""
    text = io.StringIO()
    # A spreadsheet would run text that starts like a formula.
    cells = [f"'{cell}" if isinstance(cell, str) and re.match(r"'*[=+@-]", cell) else cell for cell in row]
    csv.writer(text).writerow([*cells, ""])
    return text.getvalue().removesuffix("\r\n").encode()


def _decimal_rows(frames: Floats) -> list[bytes]:
    """Seven digits of each frame's largest value, as float32 holds. A JSON encoder is quick at this."""
    values = frames.reshape(len(frames), -1).astype(np.float64)
    peaks = np.abs(values).max(axis=1, keepdims=True)
    scale = 10.0 ** (6 - np.floor(np.log10(peaks, out=np.zeros_like(peaks), where=peaks > 0))).clip(0, 22)
    rounded = np.rint(values * scale) / scale
    whole = peaks.max() < 2**53 and np.array_equal(rounded, np.rint(rounded))
    text = msgspec.json.encode((rounded.astype(np.int64) if whole else rounded).tolist())
    return text.replace(b".0,", b",")[2:-2].split(b"],[")


def write_npz(pieces: Iterable[Dataset], path: Path) -> int:
    # An array's header holds its length, so the frames wait in a scratch file until that is known.
    with written(path) as file, tempfile.TemporaryFile(dir=path.parent) as waiting:
        notes = []
        for piece in pieces:
            waiting.write(np.ascontiguousarray(piece.frames, "<f4").data)
            shape = piece.frames.shape[1:]
            notes.append(replace(piece, frames=np.empty((len(piece), 0), np.float32), rest=None))
        known = join(notes)
        arrays = {
            name: value for name, value in vars(known).items() if name != "frames" and value is not None
        }
        if known.signature:
            arrays["signature"] = msgspec.json.encode(known.signature).decode()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("frames.npy", "w", force_zip64=True) as member:
                sides = (len(known), *shape[shape[0] == 1 :])
                np.lib.format.write_array_header_1_0(
                    member, {"descr": "<f4", "fortran_order": False, "shape": sides}
                )
                waiting.seek(0)
                shutil.copyfileobj(waiting, member, 1 << 22)
            for name, value in (arrays | {"tactiled_version": VERSION}).items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, value)
    return len(known)


def write_images(pieces: Iterable[Dataset], folder: Path, white: float) -> int:
    """16-bit PNGs, a folder a label, all on one scale. Pads lie one below another."""
    from PIL import Image, PngImagePlugin

    count = 0
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        building = Path(scratch, "images")
        building.mkdir()
        places: dict[str, Path] = {}
        for piece in pieces:
            if piece.frames.min() < 0:
                raise DataError(
                    "the data has values below zero, which an image cannot hold. Export it as NPZ."
                )
            levels = np.rint(piece.frames * (_WHITE / white)).clip(0, _WHITE).astype(np.uint16)
            groups = piece.groups if piece.groups is not None else piece.touches
            for row, frame in enumerate(levels):
                label = "" if piece.labels is None else str(piece.labels[row])
                if label not in places:
                    places[label] = building / folder_name(label)
                    places[label].mkdir(exist_ok=True)
                facts = {"step": white / _WHITE, "pads": len(frame), "units": piece.units, "label": label}
                facts["group"] = None if groups is None else str(groups[row])
                text = PngImagePlugin.PngInfo()
                for key, value in facts.items():
                    if value:
                        text.add_text(f"tactiled_{key}", str(value))
                count += 1
                image = Image.fromarray(frame.reshape(-1, frame.shape[-1]))
                image.save(places[label] / f"{count:06}.png", "PNG", pnginfo=text, compress_level=1)
        building.rename(folder)
    return count


def largest_value(pieces: Iterable[Dataset]) -> float:
    return max(float(piece.frames.max()) for piece in pieces) or 1.0


def folder_name(label: str) -> str:
    """A label as one harmless part of a path. The image inside holds the label itself."""
    name = re.sub(r"[^\w -]", "_", label)[:60].strip()
    return (
        f"{name}_" if re.fullmatch(r"readme|licen[cs]e|copying|notes|__MACOSX", name, re.IGNORECASE) else name
    )
