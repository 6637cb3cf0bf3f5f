"""One set of checks for every recipe."""

import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from sklearn.svm import SVC

from tactiled.data.dataset import Dataset
from tactiled.errors import DataError, ModelError
from tactiled.inference.card import Card, Sensor
from tactiled.inference.model import Model
from tactiled.training.export import export
from tactiled.training.features.view import extract
from tactiled.training.recipe import RECIPES, find_recipe
from tactiled.training.recipes import auto, least_squares
from tactiled.training.task import make_task
from tactiled.training.train import train


def fit_and_save(data, recipe, path, **options):
    """One fit, without the five that score it."""
    task = make_task(data, options=options)
    fitted = find_recipe(recipe).fit(task)
    export(
        fitted,
        Card(labels=task.labels, sensor=Sensor(data.frames.shape[1:]), recipe=recipe),
        data.frames,
        path,
    )
    return fitted, Model(path)


def accuracy(model, data):
    return np.mean(
        [answer.label == label for answer, label in zip(model.predict(data.frames), data.labels, strict=True)]
    )


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_learns_and_its_file_answers_as_it_does(clouds, tmp_path, recipe, classes):
    make = {"classes": classes, "noise": 0.25, "shape": (2, 2, 3)}
    fitted, model = fit_and_save(clouds(each=12, **make), recipe, tmp_path / "m.onnx")
    assert accuracy(model, clouds(seed=1, **make)) > 0.75

    unsure = clouds(classes, noise=1, shape=(2, 2, 3), seed=2).frames
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    probabilities, known = session.run(None, {"frames": unsure})
    expected, familiarity = fitted.predict(unsure)
    np.testing.assert_allclose(probabilities, expected, atol=2e-3)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert known.dtype == bool and (known == (familiarity >= 0)).all()
    assert {node.domain for node in onnx.load(tmp_path / "m.onnx").graph.node} == {""}
    assert {"version", "labels", "units", "sensor", "recipe", "score"} <= set(
        json.loads(session.get_modelmeta().custom_metadata_map["tactiled"])
    )


@pytest.mark.parametrize("recipe", RECIPES)
def test_two_samples_a_class_are_enough(clouds, tmp_path, recipe):
    summary = train(clouds(classes=2, each=2, noise=0.01), tmp_path / "m.onnx", recipe)
    assert summary.card.score.samples == 4


@pytest.mark.parametrize(("shape", "noise"), [((1, 2, 3), 1), ((1, 20, 20), 5)])
def test_the_exported_svm_names_what_scikit_learn_names(clouds, tmp_path, shape, noise):
    data, fresh = (clouds(5, 20, noise, shape, seed) for seed in (0, 1))
    _, model = fit_and_save(data, "plain-svm", tmp_path / "m.onnx", scaling="none")
    theirs = SVC().fit(data.frames.reshape(100, -1), data.labels).predict(fresh.frames.reshape(100, -1))
    assert accuracy(model, replace(fresh, labels=theirs)) >= 0.98  # they may break a tie of duels otherwise


def test_field_17_an_export_that_differs_is_not_saved(clouds, tmp_path):
    fitted, model = fit_and_save(clouds(), "plain-svm", tmp_path / "m.onnx")
    before, honest = model.path.read_bytes(), fitted.head.emit
    fitted.head.emit = lambda graph, *inputs: graph.op("Mul", honest(graph, *inputs), 0.8)
    with pytest.raises(ModelError, match="disagrees with the trained model"):
        export(fitted, model.card, clouds().frames, model.path)
    assert model.path.read_bytes() == before and list(tmp_path.iterdir()) == [model.path]


@pytest.mark.parametrize(
    ("scaling", "low", "spread"), [("minmax", np.min, np.ptp), ("zscore", np.mean, np.std)]
)
def test_the_papers_scalings_are_fitted_on_the_training_data(clouds, tmp_path, scaling, low, spread):
    taught, fresh = clouds().frames.reshape(60, -1), clouds(seed=1).frames
    fitted, _ = fit_and_save(clouds(), "knn", tmp_path / "m.onnx", scaling=scaling)
    expected = (fresh.reshape(60, -1) - low(taught, axis=0)) / spread(taught, axis=0)
    np.testing.assert_allclose(extract(fitted.view, fresh), expected, atol=1e-4)


@pytest.mark.parametrize("recipe", ["auto", "plain-svm", "gnb"])
def test_confidence_is_the_chance_of_being_right(clouds, tmp_path, recipe):
    _, model = fit_and_save(clouds(4, 100, noise=1.3), recipe, tmp_path / "m.onnx")
    fresh = clouds(4, 500, noise=1.3, seed=1)
    probabilities, _ = model.run(fresh.frames)
    right = probabilities.argmax(axis=1) == np.repeat(range(4), 500)
    assert 0.5 < right.mean() < 0.9
    for third in np.array_split(probabilities.max(axis=1).argsort(), 3):
        assert probabilities[third].max(axis=1).mean() == pytest.approx(right[third].mean(), abs=0.1)


def test_objects_are_recognised_at_any_pose_and_strangers_are_refused(pressed, tmp_path):
    fitted, model = fit_and_save(pressed(each=40), "auto", tmp_path / "m.onnx")
    fresh = pressed(each=40, seed=1)
    assert accuracy(model, fresh) > 0.97 and next(iter(fitted.details["views"])) in ("shape", "texture")
    assert model.run(fresh.frames)[1].mean() > 0.85
    others = pressed(None, each=5)
    assert model.run(others.frames[~np.isin(others.labels, fresh.labels)])[1].mean() < 0.25
    noise = np.random.default_rng(0).uniform(0, 100, (1, 16, 16))
    odd = np.stack([0 * noise, noise, 0 * noise + 100, -noise, noise * 1e36])
    probabilities, known = model.run(odd)
    assert not known.any()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)


def test_position_is_used_where_it_is_the_signal(tmp_path):
    def spots(seed):
        rng, corner = np.random.default_rng(seed), np.arange(60) % 4
        frames = np.zeros((60, 1, 16, 16), np.float32)
        for frame, row, column in zip(frames, corner // 2 * 7 + 3, corner % 2 * 7 + 3, strict=True):
            frame[0, row : row + 3, column : column + 3] = rng.uniform(20, 100, (3, 3))
        return Dataset(frames, corner.astype(str))

    assert accuracy(fit_and_save(spots(0), "auto", tmp_path / "m.onnx")[1], spots(1)) == 1


def test_the_invariant_views_ignore_shifts_and_turns():
    frame = np.zeros((1, 40, 40), np.float32)
    frame[0, 16:23, 17:21] = np.random.default_rng(0).uniform(10, 100, (7, 4))
    frames = np.stack([frame, np.roll(frame, (2, -3), (1, 2)), np.rot90(frame, axes=(1, 2)), frame**2 / 100])
    for candidate in auto.INVARIANT:
        same, shifted, turned, other = extract(candidate.make(frames), frames)
        np.testing.assert_allclose([shifted, turned], [same, same], atol=0.01)
        assert np.abs(other - same).max() > 0.02


def test_large_data_keeps_a_bounded_model_and_its_accuracy(clouds, tmp_path, monkeypatch):
    data, fresh = clouds(4, 150, noise=0.7), clouds(4, 200, noise=0.7, seed=1)
    whole = accuracy(fit_and_save(data, "auto", tmp_path / "m.onnx")[1], fresh)
    monkeypatch.setattr(auto, "SEARCH_SAMPLES", 200)
    monkeypatch.setattr(least_squares, "MOST_EXEMPLARS", 300)
    monkeypatch.setattr(least_squares, "REDUCED_EXEMPLARS", 100)
    fitted, model = fit_and_save(data, "auto", tmp_path / "m.onnx")
    assert fitted.details["exemplars"] == 100 and accuracy(model, fresh) > whole - 0.03


def test_one_seed_gives_one_file_and_progress_only_rises(clouds, tmp_path):
    shares = []
    for name in "ab":
        shares.clear()
        train(clouds(), tmp_path / f"{name}.onnx", seed=3, progress=lambda _, done: shares.append(done))
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()
    assert shares == sorted(shares) and len(set(shares)) > 10 and shares[-1] == 1


def test_a_wrong_recipe_option_or_destination_is_refused_before_the_work(clouds, tmp_path):
    with pytest.raises(DataError, match=r"no recipe is called 'smv'.*desvm"):
        train(clouds(), tmp_path / "m.onnx", "smv")
    with pytest.raises(DataError, match="--gamma-only does not apply"):
        train(clouds(), tmp_path / "m.onnx", options={"gamma_only": True})
    (tmp_path / "data.npz").write_text("precious")
    with pytest.raises(ModelError, match="so it is kept"):
        train(clouds(), tmp_path / "data.npz")


def test_public_images_are_recognised(public_data, tmp_path):
    with np.load(public_data / "taislab-22/16x16-kpa.npz") as saved:
        images = Dataset(saved["frames"][:, None].astype(np.float32), saved["labels"])
    ((taught, tested),) = make_task(images).shuffled(0.2, 1)
    assert (
        accuracy(fit_and_save(images.take(taught), "auto", tmp_path / "m.onnx")[1], images.take(tested))
        > 0.95
    )
