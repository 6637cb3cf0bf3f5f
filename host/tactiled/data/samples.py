"""One frame a touch: the one that the daemon would classify."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from tactiled.arrays import Floats, Ints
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
    from_rest = None
    for piece in whole_touches(stream(paths, options, labelled)):
        if from_rest is None and _has_long_touches(piece):
            from_rest = _starts_at_rest(piece)
        yield one_per_touch(piece, from_rest)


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


def one_per_touch(dataset: Dataset, from_rest: bool | None = None) -> Dataset:
    """Data without touches is returned as it is. `from_rest` takes each touch's first frame off it."""
    if not _has_long_touches(dataset):
        return dataset
    from_rest = _starts_at_rest(dataset) if from_rest is None else from_rest
    firsts, grasps, rests = [], [], []
    for rows, frames, times in _touches(dataset):
        firsts.append(rows.min())
        rests.append(frames[0] * from_rest)
        if dataset.settle_s is None:
            grasps.append(_grasp_of_either_sign(frames - rests[-1], times))
        else:
            grasps.append(grasp_frame(frames, times, dataset.settle_s, touch_kpa=0))
    rest = np.array(rests) if from_rest else None
    return replace(dataset.take(np.array(firsts)), frames=np.array(grasps, np.float32), rest=rest)


def _has_long_touches(dataset: Dataset) -> bool:
    return dataset.touches is not None and len(np.unique(dataset.touches)) < len(dataset)


def _touches(dataset: Dataset) -> Iterator[tuple[Ints, Floats, Floats]]:
    """The rows, frames and times of each touch, in the order in which the touches first appear."""
    if dataset.touches is None or dataset.times is None:
        raise DataError("the data has touches but no times. Add `times`, in seconds, for each frame.")
    _, firsts, which = np.unique(dataset.touches, return_index=True, return_inverse=True)
    order = np.lexsort((dataset.times, firsts[which]))
    for rows in np.split(order, np.flatnonzero(np.diff(which[order])) + 1):
        times = dataset.times[rows]
        step_s = (times[-1] - times[0]) / max(len(times) - 1, 1)
        if len(times) > 3 and (step_s >= 2 or 0 < step_s < 2e-5):
            raise DataError(
                f"the frames of touch {dataset.touches[rows[0]]} lie {step_s:.3g} apart, so its times are "
                "not seconds. Convert them, or name the unit, as in time_ms."
            )
        yield rows, dataset.frames[rows], times


def _starts_at_rest(dataset: Dataset) -> bool:
    """True for raw readings, in which most touches begin above zero and then move by far more than noise.

    It is decided once for all touches, because a light one cannot be told from one that began pressed.
    """
    if dataset.units == "kPa":
        return False
    votes = []
    for _, frames, _ in _touches(dataset):
        flat = frames.reshape(len(frames), -1)
        if len(flat) > 2:
            noise = np.quantile(np.abs(np.diff(flat, axis=0)).max(axis=1), 0.25)
            votes.append(bool(np.median(flat[0]) > 0 and np.abs(flat - flat[0]).max() > 3 * noise))
    return 2 * sum(votes) > len(votes)


def _grasp_of_either_sign(frames: Floats, times: Floats) -> Floats:
    loads = frames.sum(axis=(1, 2, 3))
    return -grasp_frame(-frames, times) if -loads.min() > loads.max() else grasp_frame(frames, times)
