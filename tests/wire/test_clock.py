import numpy as np
import pytest

from tactiled.link.clock import Clock
from tactiled.link.sequence import Sequence


@pytest.mark.parametrize("drift", [-0.005, 0, 0.005])
def test_scan_times_follow_a_drifting_board_through_jitter_and_a_stall(drift):
    rng, clock = np.random.default_rng(1), Clock()
    true = 1000 + np.arange(0, 60, 0.01)
    arrival = np.maximum.accumulate(true + rng.exponential(0.002, len(true)))
    stalled = (true > 1030) & (true < 1032)
    arrival[stalled] = 1032
    mapped = np.array(
        [clock.host_time((t - 1000) * (1 + drift), a) for t, a in zip(true, arrival, strict=True)]
    )
    assert (np.diff(mapped) > 0).all()
    assert np.abs(mapped - true)[true > 1010].max() < 0.001


def test_counters_wrap():
    sequence = Sequence()
    sequence.note_clock(2**32 - 3000, 0)
    assert sequence.advance(65534, 2**32 - 2000, 0) == 0
    assert sequence.advance(1, 4000, 0) == 2
    sequence.note_clock(4000, 0)
    assert (sequence.seq, sequence.time_us) == (65537, 2**32 + 4000)
    assert sequence.advance(1, 4000, 0) is None
    assert sequence.advance(65534, 2**32 - 2000, 0) is None


def test_a_frame_from_before_a_reset_is_old_though_its_time_is_later():
    sequence = Sequence()
    sequence.note_clock(100_000, 50.0)
    assert sequence.advance(900, 9_000_000, 50.1) is None
    assert sequence.advance(0, 150_000, 50.1) == 0
    assert sequence.advance(900, 9_000_000, 59.0) == 899
