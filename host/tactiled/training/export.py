"""Writes a fitted model as one ONNX file, once the file has been shown to answer as the model does."""

import tempfile
from pathlib import Path

import msgspec
import numpy as np
import onnx
from onnx import TensorProto, helper

from tactiled.arrays import Floats
from tactiled.data.files import written
from tactiled.errors import ModelError
from tactiled.inference.card import METADATA_KEY, Card
from tactiled.inference.model import Model
from tactiled.training.recipe import Fitted

PARITY_SAMPLES = 256
PARITY_TOLERANCE = 0.01
#: Rounding may move a sample across a tree's threshold or a tie between neighbours, but only rarely.
PARITY_SHARE = 0.99


def export(fitted: Fitted, card: Card, frames: Floats, output: Path) -> None:
    """`frames` are what the file is checked on. A failure leaves `output` as it was."""
    model = fitted.graph()
    _decide_known(model.graph)
    helper.set_model_props(model, {METADATA_KEY: msgspec.json.encode(card).decode()})
    model.producer_name = "tactiled"
    onnx.checker.check_model(model)
    content = model.SerializeToString()
    _check_parity(fitted, Model(output, content), _probes(frames))
    with written(output) as file:
        file.write(content)


def check_destination(output: Path, suffix: str = ".onnx") -> None:
    """Fails before the work is done, not after. A slip of the hand must not replace the data."""
    if output.is_dir():
        raise ModelError(f"{output} is a folder. Name a file in it that ends in {suffix}.")
    if output.exists() and output.suffix.lower() != suffix:
        raise ModelError(f"{output} exists and is not an {suffix} file, so it is kept. Choose another name.")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=output.parent).close()
    except OSError as error:
        raise ModelError(
            f"cannot write in {output.parent}: {error.strerror}. Choose another folder."
        ) from None


def _decide_known(graph: onnx.GraphProto) -> None:
    graph.initializer.append(helper.make_tensor("familiar_from", TensorProto.FLOAT, [], [0.0]))
    graph.node.append(helper.make_node("GreaterOrEqual", ["familiarity", "familiar_from"], ["known"]))
    probabilities = next(output for output in graph.output if output.name == "probabilities")
    outputs = [probabilities, helper.make_tensor_value_info("known", TensorProto.BOOL, ["N"])]
    del graph.output[:]
    graph.output.extend(outputs)


def _probes(frames: Floats) -> Floats:
    """Taught frames, and blends of two, on which a model is less sure and an error shows more."""
    rng = np.random.default_rng(0)
    taught = frames[rng.permutation(len(frames))[: PARITY_SAMPLES // 2]]
    share = rng.random((len(taught), 1, 1, 1), np.float32)
    return np.concatenate([taught, share * taught + (1 - share) * np.roll(taught, 1, axis=0)])


def _check_parity(fitted: Fitted, exported: Model, frames: Floats) -> None:
    expected, familiarity = fitted.predict(frames)
    probabilities, known = exported.run(frames)
    same = np.abs(probabilities - expected).max(axis=1) <= PARITY_TOLERANCE
    same &= (known == (familiarity >= 0)) | (np.abs(familiarity) <= PARITY_TOLERANCE)
    if same.mean() < PARITY_SHARE or not np.allclose(probabilities.sum(axis=1), 1, atol=1e-3):
        raise ModelError(
            f"the export disagrees with the trained model on {(~same).sum()} of {len(same)} frames, "
            "so it was not saved. Try another recipe, and report this."
        )
