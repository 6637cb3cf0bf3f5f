import numpy as np
import pytest

from tactiled.sensor.grasp import grasp_frame, repaired_mean
from tactiled.sensor.touches import Ended, Foreseen, Grasped, Started, TouchDetector
from tests.scenes import relative_error, spots

THUMB, FINGERS = spots((slice(2, 5), slice(2, 5), 80)), spots((slice(9, 13), slice(8, 12), 60))
GRASP = THUMB + FINGERS
SHAPES = {
    "quick press": (0.15, lambda t: GRASP * min(t / 0.02, 1, (0.15 - t) / 0.02)),
    "two stages": (2.0, lambda t: THUMB + FINGERS * (t > 0.45)),
    "two-second ramp": (3.0, lambda t: GRASP * min(t / 2, 1)),
    "ramp, lifted at the top": (2.0, lambda t: GRASP * t / 2),
    "creep": (5.0, lambda t: GRASP * (1 + 0.1 * (1 - np.exp(-t / 3)))),
    "spikes": (1.0, lambda t: GRASP + spots((7, 7, 400)) * (round(t * 400) % 33 == 0)),
}


def play(duration, shape, rate=400):
    detector, rng, events, recorded = TouchDetector(6.0), np.random.default_rng(0), [], []
    for time in np.arange(-0.1, duration + 0.2, 1 / rate):
        frame = shape(time) * rng.normal(1, 0.02, GRASP.shape) if 0 <= time < duration else GRASP * 0
        touching = detector.touch
        events += [(time, event) for event in detector.update(time, frame, frame.sum())]
        if touching or detector.touch:
            recorded.append((time, frame))
    return events, recorded


@pytest.mark.parametrize("rate", [60, 400])
@pytest.mark.parametrize("name", SHAPES)
def test_one_final_frame_of_the_whole_grasp_and_training_picks_the_same(name, rate):
    events, recorded = play(*SHAPES[name], rate)
    assert [type(event) for _, event in events if isinstance(event, Started | Ended)] == [Started, Ended]
    (final,) = [event for _, event in events if isinstance(event, Grasped) and event.final]
    assert final.whole
    assert [event for _, event in events if isinstance(event, Foreseen)][-1].window is final.window
    assert relative_error(final.frame(), GRASP) < 0.05
    times, frames = map(np.array, zip(*recorded, strict=True))
    assert np.array_equal(grasp_frame(frames, times, touch_kpa=0), final.frame())


def test_a_held_grasp_is_answered_early_and_finally_before_it_ends():
    events, _ = play(5.0, lambda t: GRASP)
    answers = [(round(time, 1), event.final) for time, event in events if isinstance(event, Grasped)]
    assert answers == [(0.1, False), (0.6, True)]


def test_a_brush_is_one_touch_that_names_nothing():
    (_, started), _, (_, grasped), (_, ended) = play(0.03, lambda t: THUMB)[0]
    assert (started, grasped.final, grasped.whole, ended) == (
        Started(1),
        True,
        False,
        Ended(1, "released", True),
    )


def test_a_faint_remainder_elsewhere_does_not_keep_a_touch_alive():
    events, _ = play(2.0, lambda t: GRASP * (t < 0.3) + spots((15, 0, 5)))
    assert [round(time, 1) for time, event in events if isinstance(event, Ended)] == [0.3]


def test_a_one_frame_glitch_is_no_touch():
    assert play(0.002, lambda t: THUMB)[0] == []


def test_a_spike_is_replaced_by_the_mean_of_the_other_frames():
    frames = np.array([[10.0, 50], [12, 50], [900, 50], [11, 0]])
    assert repaired_mean(frames) == pytest.approx([11, 50])
