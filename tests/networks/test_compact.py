from dataclasses import replace

import numpy as np
import pytest

from tactiled.data.dataset import Dataset
from tactiled.emulator.objects import names
from tactiled.inference.model import Model
from tactiled.training.recipe import find_recipe
from tactiled.training.task import make_task
from tactiled.training.train import train

pytest.importorskip("torch")


def fit(data, epochs, seed=0):
    return find_recipe("cnn").fit(make_task(data, seed, {"epochs": epochs}))


def accuracy(fitted, data):
    return (np.unique(data.labels)[fitted.predict(data.frames)[0].argmax(axis=1)] == data.labels).mean()


def test_a_user_trains_a_small_file_that_names_new_touches(tactile, saved, touches, tmp_path):
    tactile("train", saved, "-o", tmp_path / "m.onnx", "--recipe", "cnn", "--epochs", 80)
    model, fresh = Model(tmp_path / "m.onnx"), touches(seed=1)
    assert model.path.stat().st_size < 1e6 and model.card.details["view"] == "aligned"
    assert [answer.label for answer in model.predict(fresh.frames)] == list(fresh.labels)
    assert model.run(fresh.frames)[1].mean() > 0.6
    assert model.run(touches(["remote_controller", "scissors"]).frames)[1].mean() < 0.3


def test_several_pads_are_learned_in_place(touches):
    shape = (5, 5, 5)
    fitted = fit(touches(names(shape), 20, shape), epochs=25)
    assert accuracy(fitted, touches(names(shape), 20, shape, seed=1)) > 0.8


def test_position_is_kept_where_it_is_the_signal(touches):
    def left_or_right(seed):
        balls = touches(["golf_ball"], 40, seed=seed).frames
        frames = np.concatenate(
            [np.pad(balls[:20], [(0, 0)] * 3 + [(4, 20)]), np.pad(balls[20:], [(0, 0)] * 3 + [(20, 4)])]
        )
        return Dataset(frames, np.repeat(["left", "right"], 20))

    fitted = fit(left_or_right(0), epochs=70)
    assert fitted.details["view"] == "in place" and accuracy(fitted, left_or_right(1)) == 1


def test_mirror_images_are_told_apart_where_they_are_different_objects(touches):
    def handed(seed):
        keys = touches(["variable_wrench"], 60, seed=seed).frames
        return Dataset(np.concatenate([keys[:30], keys[30:, ..., ::-1]]), np.repeat(["left", "right"], 30))

    fitted = fit(handed(0), epochs=90)
    assert fitted.details["view"] == "aligned, never mirrored" and accuracy(fitted, handed(1)) > 0.9


def test_oblong_taxels_are_noticed(touches):
    from tactiled.training.networks.choice import taxel_aspect

    square = touches(["battery", "allen_key", "charger", "scissors"], 10, (1, 32, 32))
    wide = replace(square, frames=square.frames[..., ::2] + square.frames[..., 1::2])
    assert taxel_aspect(make_task(square)) == 1
    assert taxel_aspect(make_task(wide)) == pytest.approx(2, rel=0.2)


def test_a_seed_fixes_the_model(touches):
    data = touches(each=4)
    first, again, other = (fit(data, 2, seed).graph().SerializeToString() for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 1, 24), (1, 8, 64), (1, 64, 64)])
def test_any_shape_with_two_samples_a_class_exports(shape, tmp_path):
    frames = np.random.default_rng(0).normal(2000, 50, (4, *shape)).astype(np.float32)
    train(Dataset(frames, np.array(list("aabb"))), tmp_path / "m.onnx", "cnn", options={"epochs": 8})
    probabilities, _ = Model(tmp_path / "m.onnx").run(np.concatenate([frames, frames * 0, frames * 1e9]))
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-4)
