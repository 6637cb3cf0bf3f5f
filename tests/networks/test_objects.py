import numpy as np
import pytest

from tactiled.emulator.objects import names, press
from tactiled.errors import SettingsError

PALM = (1, 16, 16)


@pytest.mark.parametrize("shape", [PALM, (1, 7, 5), (1, 12, 32), (1, 64, 64), (5, 5, 5), (6, 14, 6)])
def test_every_object_presses_within_what_the_wiring_bears(shape):
    rng = np.random.default_rng(0)
    for name in names(shape) * 3:
        frame = press(name, shape, rng)
        assert frame.shape == shape and frame.dtype == np.float32
        assert frame.min() >= 0 and 20 < frame.max() <= 300, name
        assert frame.sum(axis=-1).max() < 1500


def test_the_papers_objects_are_all_there():
    assert (len(names(PALM)), len(names((5, 5, 5)))) == (20, 5)


def test_a_seed_fixes_the_touch_and_the_next_one_differs():
    one, other = np.random.default_rng(3), np.random.default_rng(3)
    first = press("pen", PALM, one)
    assert np.array_equal(first, press("pen", PALM, other))
    assert not np.allclose(first, press("pen", PALM, one))


def test_the_foam_carries_the_force_whatever_the_shape():
    rng = np.random.default_rng(0)
    for name in ("coffee_cup", "charger", "cola_bottle"):
        newtons = press(name, PALM, rng).sum() * 1e3 * 0.0035**2
        assert 34 < newtons < 66


def test_an_unknown_object_is_refused_with_the_choices():
    with pytest.raises(SettingsError, match="golf_ball"):
        press("cube", PALM, np.random.default_rng(0))
