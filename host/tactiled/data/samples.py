"""One frame a touch: the one that the daemon would classify."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from tactiled.arrays import Floats
from tactiled.data.dataset import Dataset
from tactiled.data.joining import join
from tactiled.data.load import Paths, stream
from tactiled.data.options import DataOptions
from tactiled.errors import DataError
from tactiled.sensor.grasp import grasp_frame

#: Of a touch with more values than this, minutes' worth, only the start is searched for its grasp.
MAX_TOUCH_VALUES = 1 << 25


def load_samples(paths: Paths, options: DataOptions | None = None, labelled: bool = False) -> Dataset:
    """`one_per_touch(load(...))`, without ever holding all of the frames."""
    return join(stream_samples(paths, options, labelled))


def stream_samples(
    paths: Paths, options: DataOptions | None = None, labelled: bool = False
) -> Iterator[Dataset]:
    options = replace(options or DataOptions(), grasps_only=True)
    return map(one_per_touch, whole_touches(stream(paths, options, labelled)))


def whole_touches(pieces: Iterable[Dataset]) -> Iterator[Dataset]:
    """Cuts a stream anew, so that no touch goes on in the next piece."""
    held: list[Dataset] = []
    touch = None
    for piece in pieces:
        if held and piece.touches is not None and (same := int((piece.touches == touch).sum())):
            if sum(part.frames.size for part in held) < MAX_TOUCH_VALUES:
                held.append(piece.take(slice(same)))
            piece = piece.take(slice(same, None))
        if not len(piece):
            continue
        if held:
            yield join(held)
            held = []
        if piece.touches is None:
            yield piece
            continue
        touch = piece.touches[-1]
        if last := int((piece.touches == touch).argmax()):
            yield piece.take(slice(last))
        held = [piece.take(slice(last, None))]
    if held:
        yield join(held)


def one_per_touch(dataset: Dataset) -> Dataset:
    """Data without touches is returned as it is."""
    if dataset.touches is None:
        return dataset
    _, firsts, which, counts = np.unique(
        dataset.touches, return_index=True, return_inverse=True, return_counts=True
    )
    if len(firsts) == len(dataset):
        return dataset
    if dataset.times is None:
        raise DataError("the data has touches but no times. Add `times`, in seconds, for each frame.")
    rows_of_touch = np.split(np.lexsort((dataset.times, which)), np.cumsum(counts)[:-1])
    grasps, rests = [], []
    for touch in np.argsort(firsts):
        frames, times = dataset.frames[rows_of_touch[touch]], dataset.times[rows_of_touch[touch]]
        rest = np.zeros_like(frames[0])
        if dataset.settle_s is not None:
            grasps.append(grasp_frame(frames, times, dataset.settle_s, touch_kpa=0))
        else:
            if dataset.units != "kPa" and _starts_at_raised_rest(frames):
                rest = frames[0]
            grasps.append(_grasp_of_either_sign(frames - rest, times))
        rests.append(rest.copy())
    return replace(dataset.take(np.sort(firsts)), frames=np.array(grasps, np.float32), rest=np.array(rests))


def _starts_at_raised_rest(frames: Floats) -> bool:
    """True if the first frame stands above zero, and the touch then leaves it by far more than its noise."""
    flat = frames.reshape(len(frames), -1)
    if len(flat) < 3 or np.median(flat[0]) <= 0:
        return False
    noise = np.quantile(np.abs(np.diff(flat, axis=0)).max(axis=1), 0.25)
    return bool(np.abs(flat - flat[0]).max() > 4 * noise)


def _grasp_of_either_sign(frames: Floats, times: Floats) -> Floats:
    loads = frames.sum(axis=(1, 2, 3))
    return -grasp_frame(-frames, times) if -loads.min() > loads.max() else grasp_frame(frames, times)
