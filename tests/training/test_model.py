from dataclasses import replace

import msgspec
import numpy as np
import onnx
import pytest

from tactiled.errors import ModelError
from tactiled.inference.model import Model
from tactiled.sensor.signature import Signature
from tactiled.training.train import train

WIRING = Signature((1, 2, 3), (0, 1, 2, 3, 4, 5), (228e3,), (-0.97,), calibrated=False)


@pytest.fixture
def teach(clouds, tmp_path):
    def run(scale=None, **about):
        train(replace(clouds(), **about), tmp_path / "m.onnx", "plain-svm", scale=scale)
        return Model(tmp_path / "m.onnx")

    return run


def test_a_flip_is_converted_and_other_wiring_is_refused(teach, clouds):
    model, frame = teach(units="kPa", signature=WIRING), clouds().frames[0]
    flipped = msgspec.structs.replace(WIRING, taxels=(2, 1, 0, 5, 4, 3))
    assert model.for_sensor(flipped)(frame[..., ::-1]) == model.for_sensor(WIRING)(frame)
    with pytest.raises(ModelError, match=r"m\.onnx: .*other pins"):
        model.for_sensor(msgspec.structs.replace(WIRING, taxels=(0, 1, 2, 3, 4, 9)))
    with pytest.raises(ModelError, match="for a 2x3 sensor, not 1x2"):
        model.for_sensor(msgspec.structs.replace(WIRING, shape=(1, 1, 2), taxels=(0, 1)))


def test_data_without_units_needs_a_scale_to_run_live(teach, clouds):
    frame = clouds().frames[0]
    model = teach()
    with pytest.raises(ModelError, match="--scale"):
        model.for_sensor(WIRING)
    (expected,) = model.predict(frame[None])
    assert model.for_sensor(WIRING, scale=4)(frame * 4) == expected
    assert teach(scale=4).for_sensor(WIRING)(frame * 4) == expected


def test_inverted_readings_are_not_mixed_with_plain_ones(teach):
    with pytest.raises(ModelError, match="--invert"):
        teach(units="counts below 1023").adapter(None, None)


def test_batches_and_single_frames_agree(teach, clouds):
    model, frames = teach(), clouds().frames
    singles = [model.predict(frame[None])[0].confidence for frame in frames]
    assert [answer.confidence for answer in model.predict(frames)] == pytest.approx(singles, abs=1e-4)
    assert model.predict(frames[:0]) == []
    with pytest.raises(ModelError, match="NaN"):
        model.predict(frames * np.nan)


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        (lambda card: {}, "not a tactiled model"),
        (lambda card: {"tactiled": card[:20]}, "metadata is damaged"),
        (lambda card: {"tactiled": '{"version":2}'}, "version 2.*Upgrade"),
        (lambda card: {"tactiled": card.replace('"c0",', "")}, "does not match its metadata"),
    ],
)
def test_a_foreign_damaged_or_newer_model_is_refused(teach, metadata, cause):
    graph = onnx.load(teach().path)
    onnx.helper.set_model_props(graph, metadata(graph.metadata_props[0].value))
    with pytest.raises(ModelError, match=cause):
        Model("m.onnx", graph.SerializeToString())


def test_a_file_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(ModelError, match="no such model"):
        Model(tmp_path / "m.onnx")
    for content in (b"", b"PK\x03\x04 a zip"):
        (tmp_path / "m.onnx").write_bytes(content)
        with pytest.raises(ModelError, match="not an ONNX model"):
            Model(tmp_path / "m.onnx")
