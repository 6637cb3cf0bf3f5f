import numpy as np
import pytest

from tactiled.errors import ModelError, SettingsError
from tactiled.inference.exploration import Exploration, combine, pool
from tactiled.inference.model import Prediction


def touch(*probabilities, known=True, labels="abc"):
    named = dict(zip(labels, probabilities, strict=False))
    return Prediction(max(named, key=named.get), max(probabilities), known, named)


def test_the_sum_follows_the_many_and_the_maximum_the_surest():
    touches = [touch(0.9, 0.1), touch(0.2, 0.8), touch(0.2, 0.8)]
    assert combine(touches).probabilities == pytest.approx({"a": 1.3 / 3, "b": 1.7 / 3})
    assert combine(touches, "max").probabilities == pytest.approx({"a": 0.9 / 1.7, "b": 0.8 / 1.7})
    assert (combine(touches).label, combine(touches, "max").label) == ("b", "a")


@pytest.mark.parametrize("rule", ["sum", "max"])
def test_touch_by_touch_equals_all_at_once_in_any_order(rule):
    rng = np.random.default_rng(0)
    for count in range(1, 30):
        rows = rng.dirichlet([0.3] * 3, count)
        answer = combine([touch(*row) for row in rng.permutation(rows)], rule)
        assert list(answer.probabilities.values()) == pytest.approx(pool(rows, rule))


def test_agreeing_touches_end_it_and_later_ones_are_of_another_object():
    exploration = Exploration(sure=0.98)
    assert exploration.answer is None and not exploration.done
    for _ in range(3):
        assert not exploration.done and exploration.add(touch(0.8, 0.2))
    assert exploration.done and exploration.certainty == pytest.approx(64 / 65)
    assert not exploration.add(touch(0.0, 1.0))
    assert (exploration.touches, exploration.answer.confidence) == (3, pytest.approx(0.8))


def test_touches_that_disagree_run_to_the_limit():
    exploration = Exploration(sure=0.95, max_touches=4)
    counted = [exploration.add(touch(*row)) for row in [(0.9, 0.1), (0.1, 0.9)] * 3]
    assert counted == [True] * 4 + [False] * 2
    assert exploration.certainty == pytest.approx(0.5)


def test_old_repeated_and_faulty_touches_do_not_count():
    exploration = Exploration(after_touch=7)
    assert not exploration.add(touch(1.0, 0.0), 7)
    assert not exploration.add(touch(1.0, 0.0), 8, fault=True)
    assert exploration.add(touch(0.3, 0.7), 9)
    assert not exploration.add(touch(1.0, 0.0), 9)
    assert exploration.answer == touch(0.3, 0.7)


def test_an_untaught_object_is_never_sure():
    exploration = Exploration(sure=0.6)
    for known in (False, False, True):
        exploration.add(touch(0.99, 0.01, known=known))
    assert not exploration.answer.known and not exploration.done


def test_another_models_touch_is_refused():
    with pytest.raises(ModelError, match="model changed"):
        combine([touch(0.5, 0.5), touch(0.5, 0.5, labels="xy")])


@pytest.mark.parametrize("wrong", [{"rule": "mean"}, {"sure": 95}, {"sure": np.nan}, {"max_touches": 0}])
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(SettingsError):
        Exploration(**wrong)
