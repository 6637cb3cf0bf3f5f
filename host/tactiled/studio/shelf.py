"""The touches in the studio's recording folder."""

import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tactiled.arrays import Floats
from tactiled.data.dataset import Dataset
from tactiled.data.joining import join
from tactiled.data.naming import label_key
from tactiled.data.readers.recordings import Recomputed
from tactiled.data.recording import Touch, checked_label, read_session, read_touches, write_touch
from tactiled.data.sources import SESSION_FILE, Source, find_sources
from tactiled.errors import DataError
from tactiled.sensor.settings import Sensor


class Entry(NamedTuple):
    source: Source
    sensor: Sensor
    number: int
    touch: Touch


class Shelf:
    """The folder is the only state. A touch's id is looked up here, and is never used as a path."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._entries: dict[str, Entry] = {}
        self._grasps: dict[str, Floats] = {}
        self._lock = threading.RLock()

    def reload(self) -> dict[str, Any]:
        """Returns what the page shows of the folder."""
        entries, problems = {}, []
        with self._lock:
            for path in sorted(self.folder.glob(f"**/{SESSION_FILE}")):
                session = path.parent.relative_to(self.folder).as_posix()
                try:
                    source = find_sources([path], ExitStack())[0]
                    sensor = read_session(source).sensor
                    for number, touch in read_touches(source):
                        entries[f"{session}/{number}"] = Entry(source, sensor, number, touch)
                except (DataError, OSError) as error:
                    problems.append(f"{path}: {error}")
            self._entries = entries
        touches = [
            {
                "id": key,
                "sensor": entry.sensor.name,
                "label": entry.touch.label,
                "deleted": entry.touch.deleted,
            }
            for key, entry in entries.items()
        ]
        return {"touches": touches, "problems": problems}

    def spelled(self, text: str) -> str:
        """A name as it was first taught, so that `Cup` adds to `cup`."""
        label = checked_label(text)
        taught = (entry.touch.label for entry in self._entries.values() if not entry.touch.deleted)
        return next((name for name in taught if label_key(name) == label_key(label)), label)

    def picture(self, key: str) -> dict[str, Any]:
        source, sensor, number, touch = self._entry(key)
        if key not in self._grasps:
            self._grasps[key] = Recomputed(source).grasp(number, touch)
        grasp = self._grasps[key]
        pads = [{"name": pad.name} for pad in sensor.pads]
        return {"shape": grasp.shape, "pressure": grasp.ravel().astype(float).round(1).tolist(), "pads": pads}

    def edit(self, keys: list[str], label: str | None, deleted: bool | None) -> None:
        changes: dict[str, Any] = {} if deleted is None else {"deleted": deleted}
        if label is not None:
            changes["label"] = self.spelled(label)
        with self._lock:
            for key, entry in [(key, self._entry(key)) for key in keys]:
                touch = msgspec.structs.replace(entry.touch, **changes)
                write_touch(Path(entry.source.folder), entry.number, touch)
                self._entries[key] = entry._replace(touch=touch)

    def samples(self, present: Sensor) -> tuple[list[str], Dataset]:
        """One sensor's touches and their ids, recomputed with the settings that the model will meet."""
        self.reload()
        sessions: dict[str, Recomputed] = {}
        samples = {}
        for key, (source, sensor, number, touch) in self._entries.items():
            if sensor.name == present.name and not touch.deleted:
                try:
                    if source.name not in sessions:
                        sessions[source.name] = Recomputed(source, present)
                    samples[key] = sessions[source.name].sample(number, touch)
                except DataError as error:
                    raise DataError(f"{source.folder}: {error}") from None
        if not samples:
            raise DataError("nothing has been taught yet. Name an object and press it a few times.")
        return list(samples), join(samples.values())

    def _entry(self, key: str) -> Entry:
        if key not in self._entries:
            raise DataError("that touch is no longer in the folder. Reload the page.")
        return self._entries[key]
