"""The recording format, which docs/data.md describes.

A session is a folder. A touch in it is one or more NPZ files of scans, then a JSON file. That is
written last, so a touch without one was never finished and does not count.
"""

import itertools
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

import msgspec
import numpy as np

from tactiled.arrays import Floats, Ints
from tactiled.data.files import written
from tactiled.data.naming import clean_label
from tactiled.data.sources import SESSION_FILE, Source
from tactiled.errors import DataError
from tactiled.sensor.settings import Sensor

FORMAT, VERSION = "tactiled recording", 1
MAX_LABEL = 80
Kind = TypeVar("Kind")


class Stamp(msgspec.Struct):
    format: str
    version: int


class Session(Stamp):
    started: float
    sensor: Sensor


class Touch(msgspec.Struct, frozen=True):
    label: str
    time: float
    seconds: float
    scans: int
    parts: int
    #: The daemon's reason, or "stopped" where the recording ended first.
    ended: str
    deleted: bool = False


class Scans(NamedTuple):
    """The arrays of one NPZ file. The first axis of each runs over scans."""

    counts: Ints
    totals: Ints
    rest_microsiemens: Floats
    zero_counts: Floats
    noise_counts: Floats
    seq: Ints
    time: Floats
    device_time: Floats


def checked_label(text: str) -> str:
    label = clean_label(text)
    if not 0 < len(label) <= MAX_LABEL or re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", label):
        raise DataError(f"a label needs 1 to {MAX_LABEL} printable characters.")
    return label


def start_session(recording: Path, sensor: Sensor) -> Path:
    """Always a new folder, so that nothing is overwritten and two recorders can share a recording."""
    recording.mkdir(parents=True, exist_ok=True)
    started = time.time()
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(started))
    for attempt in itertools.count(1):
        folder = recording / f"{stamp}{f'.{attempt}' * (attempt > 1)}-{sensor.name}"
        try:
            folder.mkdir()
            break
        except FileExistsError:
            continue
    _write_json(folder / SESSION_FILE, Session(FORMAT, VERSION, started, sensor))
    return folder


def scans_name(number: int, part: int) -> str:
    return f"{number:06}-{part}.npz"


def touch_name(number: int) -> str:
    return f"{number:06}.json"


def write_scans(session: Path, number: int, part: int, scans: Scans) -> None:
    with written(session / scans_name(number, part)) as file:
        np.savez_compressed(file, **scans._asdict())


def write_touch(session: Path, number: int, touch: Touch) -> None:
    _write_json(session / touch_name(number), touch)


def _write_json(path: Path, content: msgspec.Struct) -> None:
    with written(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(content)) + b"\n")


def read_session(source: Source) -> Session:
    stamp = _read_json(source.open(), Stamp, SESSION_FILE)
    if stamp.format != FORMAT:
        raise DataError("was not written by `tactile record`. Name the files beside it one by one.")
    if stamp.version > VERSION:
        raise DataError(
            f"is a recording of format {stamp.version}, and this tactiled reads up to {VERSION}. "
            "Upgrade tactiled."
        )
    return _read_json(source.open(), Session, SESSION_FILE)


def read_touches(source: Source) -> Iterator[tuple[int, Touch]]:
    """The finished touches of a session and their numbers, deleted ones too."""
    for name in source.beside:
        if re.fullmatch(r"[0-9]{6}\.json", name):
            yield int(name[:6]), _read_json(source.open_beside(name), Touch, name)


def read_scans(source: Source, number: int, touch: Touch) -> Iterator[Scans]:
    for part in range(1, touch.parts + 1):
        name = scans_name(number, part)
        try:
            with source.open_beside(name) as file, np.load(file) as arrays:
                scans = Scans(*(arrays[field] for field in Scans._fields))
        except Exception as error:  # zipfile, zlib and NumPy each have their own
            raise DataError(
                f"{name} is missing or damaged. "
                f"Restore it, or delete {touch_name(number)} to drop that touch."
            ) from error
        yield scans


def _read_json(file: IO[bytes], kind: type[Kind], name: str) -> Kind:
    with file:
        try:
            return msgspec.json.decode(file.read().decode("utf-8-sig"), type=kind)
        except (msgspec.DecodeError, UnicodeError) as error:
            which = "" if name == SESSION_FILE else f"{name} "  # the caller names the session's own file
            raise DataError(f"{which}cannot be read ({error}). Correct it, as UTF-8 JSON.") from None
