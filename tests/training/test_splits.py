from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tactiled.data.dataset import Dataset
from tactiled.errors import DataError
from tactiled.training.task import make_task
from tactiled.training.train import train


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(2, 30), st.booleans())
def test_groups_and_copies_never_straddle_a_split(seed, classes, groups, grouped):
    rng = np.random.default_rng(seed)
    frames = rng.integers(0, 50, (60, 1, 1, 1)).astype(np.float32)
    names = rng.integers(0, groups, 60).astype(str)
    task = make_task(Dataset(frames, (np.arange(60) % classes).astype(str), names if grouped else None), seed)
    folds = task.folds(5)
    assert folds
    tested = np.concatenate([test for _, test in folds])
    assert len(tested) == len(set(tested))
    for taught, test in folds + task.shuffled(0.3, 3):
        assert not set(frames[taught].ravel()) & set(frames[test].ravel())
        assert not (grouped and set(names[taught]) & set(names[test]))


def test_splits_are_stratified_and_differ(clouds):
    task = make_task(clouds(classes=5, each=100))
    splits = task.shuffled(0.3, 10)
    assert {tuple(np.bincount(task.classes[test])) for _, test in splits} == {(30,) * 5}
    assert len({tuple(test) for _, test in splits}) == 10
    assert [np.bincount(task.classes[test]).tolist() for _, test in task.folds(10)] == [[10] * 5] * 10


def recordings_that_drift(recordings_each):
    """Nothing tells the classes apart but the recording that a touch came from."""
    rng = np.random.default_rng(0)
    recording = np.repeat(np.arange(4 * recordings_each), 6)
    frames = rng.normal(50, 10, (recording.max() + 1, 1, 2, 3))[recording] + rng.normal(
        0, 0.1, (len(recording), 1, 2, 3)
    )
    touches = np.arange(len(recording))
    return Dataset(frames.astype(np.float32), (recording % 4).astype(str), recording.astype(str), touches)


def test_field_19_the_score_holds_out_whole_recordings(tmp_path):
    data = recordings_that_drift(5)
    honest = train(data, tmp_path / "m.onnx").card.score
    flattered = train(replace(data, groups=None), tmp_path / "m.onnx").card.score
    assert (honest.held_out, flattered.held_out) == ("groups", "touches")
    assert honest.accuracy < 0.6 and flattered.accuracy > 0.95


def test_one_recording_a_class_is_scored_by_touch_and_says_so(tmp_path):
    card = train(recordings_that_drift(1), tmp_path / "m.onnx").card
    assert (card.score.held_out, card.score.samples) == ("touches", 24)
    assert "Only one recording" in card.notes[0]


def test_a_stated_group_is_not_split_to_get_a_score(tmp_path):
    summary = train(replace(recordings_that_drift(1), touches=None), tmp_path / "m.onnx")
    assert summary.card.score is None and set(summary.predicted) == {""}
    assert "--group-from none" in summary.card.notes[0]


def test_choosing_among_many_models_does_not_flatter_random_labels(clouds, tmp_path):
    noise = clouds(classes=2, each=40, noise=1000, shape=(1, 5, 5))
    assert train(noise, tmp_path / "m.onnx").card.score.accuracy < 0.65


@pytest.mark.parametrize("drifts", [True, False])
def test_resting_frames_that_give_the_class_away_are_reported(clouds, tmp_path, drifts):
    rest = clouds(noise=0.1 if drifts else 100, seed=1).frames
    notes = train(replace(clouds(), rest=rest), tmp_path / "m.onnx", "knn").card.notes
    assert any("resting frames alone predict" in note for note in notes) == drifts


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data.take(slice(0)), "no samples"),
        (lambda data: data.take(slice(20)), "at least two classes"),
        (lambda data: data.take(slice(21)), "only one of 'c1'"),
        (lambda data: replace(data, labels=None), "no labels"),
        (lambda data: replace(data, frames=data.frames * 0), "same frame"),
        (lambda data: replace(data, frames=np.where(data.frames > 12, np.nan, data.frames)), "NaN"),
        (lambda data: replace(data, frames=data.frames * 1e30), "value past"),
    ],
)
def test_data_that_cannot_teach_is_refused_by_name(clouds, tmp_path, spoil, cause):
    with pytest.raises(DataError, match=cause):
        train(spoil(clouds()), tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())
