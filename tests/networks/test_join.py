from dataclasses import replace

import numpy as np
import pytest

from tactiled.errors import ModelError
from tactiled.inference.model import Model
from tactiled.resources import bundled
from tactiled.training.join import join
from tactiled.training.train import train
from tests.rig import next_final, rig

SVM, CNN, FINGERTIPS = (
    bundled(f"models/{name}.onnx") for name in ("palm-svm", "palm-cnn", "fingertips-desvm")
)


@pytest.fixture
def taught(touches, tmp_path):
    def teach(name, data=None, **options):
        train(touches() if data is None else data, tmp_path / name, "gnb", **options)
        return tmp_path / name

    return teach


def test_a_cnn_and_an_svm_answer_with_their_mean(tactile, touches, tmp_path):
    tactile("join", SVM, CNN, "-o", tmp_path / "both.onnx")
    frames = touches(each=20).frames
    frames = np.concatenate(
        [frames, frames + np.roll(frames, 25, axis=0) * np.linspace(0, 1, 60).reshape(-1, 1, 1, 1)]
    )
    (svm, svm_knows), (cnn, cnn_knows) = (Model(path).run(frames) for path in (SVM, CNN))
    both = Model(tmp_path / "both.onnx")
    probabilities, known = both.run(frames)
    assert probabilities == pytest.approx((svm + cnn) / 2, abs=1e-5)
    agree = svm.argmax(axis=1) == cnn.argmax(axis=1)
    assert np.array_equal(known, (svm_knows & cnn_knows) | ((svm_knows | cnn_knows) & agree))
    assert 0 < known.mean() < 1
    assert (both.card.recipe, both.card.simulated, both.card.score) == ("svm+cnn", True, None)


def test_the_daemon_explores_one_object_after_another_with_a_joined_model(touches, tmp_path):
    join([CNN, SVM], tmp_path / "both.onnx")
    with rig(model=tmp_path / "both.onnx") as live, live.client("result") as client:
        for name, count in (("scissors", 3), ("pen", 1)):
            client.explore()
            live.press(*touches([name], count).frames)
            assert [next_final(client).label for _ in range(count)] == [name] * count
            verdict = client.conclude()
            assert (verdict.label, verdict.touches) == (name, count) and verdict.confidence > 0.8


def test_a_joined_model_joins_again(touches, tmp_path):
    join([SVM, CNN], tmp_path / "two.onnx")
    join([tmp_path / "two.onnx", SVM], tmp_path / "three.onnx")
    frames = touches(each=2).frames * 0.3
    svm, cnn, three = (Model(path).run(frames)[0] for path in (SVM, CNN, tmp_path / "three.onnx"))
    assert three == pytest.approx(0.75 * svm + 0.25 * cnn, abs=1e-5)


def test_each_member_gets_its_own_units(taught, touches, tmp_path):
    data = touches()
    counts = taught("counts.onnx", replace(data, frames=data.frames / 4, units=None), scale=4)
    kpa = taught("kpa.onnx")
    join([kpa, counts], tmp_path / "both.onnx")
    frames = touches(seed=1).frames
    expected = (Model(kpa).run(frames)[0] + Model(counts).run(frames / 4)[0]) / 2
    assert Model(tmp_path / "both.onnx").run(frames)[0] == pytest.approx(expected, abs=1e-5)


def test_models_that_do_not_belong_together_are_refused(taught, touches, tmp_path):
    kpa, unitless = taught("kpa.onnx"), taught("none.onnx", replace(touches(), units=None))
    for paths, cause in [
        ([SVM], "two models or more"),
        ([SVM, FINGERTIPS], "different sensors, 16x16 and 5x5x5"),
        ([SVM, kpa], "knows 'allen_key'"),
        ([kpa, unitless], "units"),
    ]:
        with pytest.raises(ModelError, match=cause):
            join(paths, tmp_path / "both.onnx")
    assert not (tmp_path / "both.onnx").exists()


def test_a_member_is_never_overwritten(taught):
    path = taught("one.onnx")
    before = path.read_bytes()
    with pytest.raises(ModelError, match="is kept"):
        join([path, path], path)
    assert path.read_bytes() == before
