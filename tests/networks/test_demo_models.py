import numpy as np
import pytest

from models.build import DEMOS, card_text, simulate
from tactiled.inference.model import Model
from tactiled.resources import bundled


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_model_knows_todays_objects_and_says_that_it_is_simulated(name):
    model, fresh = Model(bundled(f"models/{name}.onnx")), simulate(DEMOS[name].shape, 20, seed=1)
    answers = model.predict(fresh.frames)
    assert np.mean([answer.label for answer in answers] == fresh.labels) > 0.95
    assert np.mean([answer.known for answer in answers]) > 0.85
    assert model.card.simulated and model.card.recipe == DEMOS[name].recipe
    assert model.path.stat().st_size < 1e6
    assert model.path.with_suffix(".md").read_text(encoding="utf-8") == card_text(name, model.card)
