"""Recordings: pressure is recomputed from the raw counts, by the daemon's own code."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec
import numpy as np

from tactiled.arrays import Floats
from tactiled.data.dataset import Dataset
from tactiled.data.options import DataOptions
from tactiled.data.recording import Touch, read_scans, read_session, read_touches
from tactiled.data.sources import Source
from tactiled.errors import DataError
from tactiled.sensor.grasp import settled_frame
from tactiled.sensor.pressure import Converter, RestLevel
from tactiled.sensor.settings import Sensor, load_sensor
from tactiled.sensor.signature import Signature

#: The counts mean nothing apart from the circuit that gave them, so these stay as recorded.
_CIRCUIT = ("sense_ohm", "pull_up", "amplified", "driver_ohm", "series_ohm")


class Recomputed:
    """A session, seen with its own settings or with `present` ones."""

    def __init__(self, source: Source, present: Sensor | None = None) -> None:
        recorded = read_session(source).sensor
        self._source = source
        self.sensor = msgspec.structs.replace(
            present or recorded, **{key: getattr(recorded, key) for key in _CIRCUIT}
        )
        self._converter, self.signature = _prepared(msgspec.json.encode(self.sensor))
        then, now = ((sensor.row_lines(), sensor.lines("columns")) for sensor in (recorded, self.sensor))
        if any(set(old) != set(new) for old, new in zip(then, now, strict=True)):
            raise DataError(
                "was recorded on other pins than the settings name. Leave it out, or restore the wiring."
            )
        self._rows, self._columns = (
            [old.index(line) for line in new] for old, new in zip(then, now, strict=True)
        )

    def parts(self, number: int, touch: Touch) -> Iterator[tuple[Floats, Iterator[Floats]]]:
        """For each file of a touch, its times and its frames. A frame is computed when it is asked for."""
        for scans in read_scans(self._source, number, touch):
            counts, rest = (
                part[:, self._rows][:, :, self._columns] for part in (scans.counts, scans.rest_microsiemens)
            )
            levels = map(
                RestLevel, rest.astype(float), scans.zero_counts.tolist(), scans.noise_counts.tolist()
            )
            yield (
                scans.device_time,
                map(self._converter.pressure, counts, scans.totals[:, self._columns], levels),
            )

    def grasp(self, number: int, touch: Touch) -> Floats:
        samples = (
            (time, frame, float(frame.sum()))
            for times, frames in self.parts(number, touch)
            for time, frame in zip(times.tolist(), frames, strict=True)
        )
        return settled_frame(samples, self.sensor.settle_s)

    def dataset(self, number: int, touch: Touch, frames: Floats, times: Floats) -> Dataset:
        return Dataset(
            frames,
            labels=np.full(len(frames), touch.label),
            groups=np.full(len(frames), self._source.folder.rpartition("/")[2]),
            touches=np.full(len(frames), number),
            times=times,
            units="kPa",
            signature=self.signature,
            settle_s=self.sensor.settle_s,
        )

    def sample(self, number: int, touch: Touch) -> Dataset:
        return self.dataset(number, touch, self.grasp(number, touch)[None], np.array([touch.time]))


@lru_cache(maxsize=4)
def _prepared(settings: bytes) -> tuple[Converter, Signature]:
    """Sessions mostly share their settings."""
    sensor = msgspec.json.decode(settings, type=Sensor)
    return Converter(sensor), sensor.signature()


def read(source: Source, options: DataOptions) -> Iterator[Dataset]:
    session = Recomputed(source, load_sensor(options.sensor) if options.sensor else None)
    for number, touch in read_touches(source):
        if touch.deleted:
            continue
        if options.grasps_only:
            yield session.sample(number, touch)
        else:
            for times, frames in session.parts(number, touch):
                yield session.dataset(number, touch, np.array(list(frames), np.float32), times)
