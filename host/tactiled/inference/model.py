"""Loads a model and names the objects in frames."""

import math
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime

from tactiled.arrays import Bools, Floats
from tactiled.errors import ModelError
from tactiled.inference import shape_text
from tactiled.inference.card import read_card
from tactiled.sensor.signature import Signature, converter

#: Frames in one run of a graph. A network that enlarges them holds megabytes for each.
BATCH = 32
#: How the units begin of data that was read with --invert.
INVERTED = "counts below"


class Prediction(msgspec.Struct, frozen=True):
    label: str
    confidence: float
    known: bool
    probabilities: dict[str, float]


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """One thread that never spins, so that a waiting model costs nothing."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # failures are raised; the log would repeat them
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def kpa_per(units: str | None) -> float | None:
    """Readers convert every unit of pressure to kPa, so anything else is not one."""
    return 1.0 if units == "kPa" else None


class Model:
    def __init__(self, path: Path | str, content: bytes | None = None) -> None:
        """With `content`, the file's bytes, `path` only names the model."""
        self.path = Path(path)
        if content is None and not self.path.is_file():
            raise ModelError(f"{path}: there is no such model file. Make one with `tactile train`.")
        try:
            self._session = open_session(self.path.read_bytes() if content is None else content)
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}. Make the model readable to this user.") from None
        except Exception:  # onnxruntime's errors share no other base
            raise ModelError(
                f"{path} is not an ONNX model, or is damaged. Make one with `tactile train`."
            ) from None
        self.card = read_card(self._session.get_modelmeta().custom_metadata_map, str(path))
        self._try_out()

    def run(self, frames: Floats) -> tuple[Floats, Bools]:
        """Probabilities [N, K] and `known` [N], for frames [N, pads, H, W] in the model's own units."""
        self._check_shape(frames.shape[1:])
        frames = np.ascontiguousarray(frames, np.float32)
        if not 0 < len(frames) <= BATCH:
            probabilities = np.empty((len(frames), len(self.card.labels)), np.float32)
            known = np.empty(len(frames), bool)
            for start in range(0, len(frames), BATCH):
                rows = slice(start, start + BATCH)
                probabilities[rows], known[rows] = self.run(frames[rows])
            return probabilities, known
        if not np.isfinite(frames).all():
            raise ModelError("a frame holds NaN or infinity. Remove or fill those values.")
        probabilities, known = self._session.run(["probabilities", "known"], {"frames": frames})
        if not math.isfinite(probabilities.sum()):
            # Values far beyond anything taught overflow the graph: they resemble nothing.
            lost = ~np.isfinite(probabilities).all(axis=1)
            probabilities[lost], known[lost] = 1 / len(self.card.labels), False
        return probabilities, known

    def predict(self, frames: Floats) -> list[Prediction]:
        probabilities, known = self.run(frames)
        labels = self.card.labels
        return [
            Prediction(labels[best], row[best], familiar, dict(zip(labels, row, strict=True)))
            for row, best, familiar in zip(
                probabilities.tolist(), probabilities.argmax(axis=1).tolist(), known.tolist(), strict=True
            )
        ]

    def for_sensor(self, signature: Signature, scale: float | None = None) -> Callable[[Floats], Prediction]:
        """A classifier for one frame [pads, H, W] of this sensor, in kPa."""
        adapt = self.adapter(signature, "kPa", scale)
        return lambda frame: self.predict(adapt(frame.reshape(1, *signature.shape)))[0]

    def adapter(
        self,
        signature: Signature | None,
        units: str | None,
        scale: float | None = None,
        pads: tuple[str, ...] | None = None,
    ) -> Callable[[Floats], Floats]:
        """Turns frames of that set-up and those units into what the model was taught on.

        `scale` is kPa per unit of the training data, for a model whose data had no pressure units.
        """
        taught = self.card.sensor.pads
        if pads and taught and pads != taught and set(pads) == set(taught):
            raise ModelError(
                f"{self.path} was taught with its pads in the order {', '.join(taught)}, "
                f"not {', '.join(pads)}. "
                f"Put them in that order, as with --values '{','.join(taught).replace('#', '*')}'."
            )
        if signature is None or self.card.signature is None:
            if signature is not None:
                self._check_shape(signature.shape)
            gain = np.float32(self._gain(units, scale))
            return lambda frames: frames if gain == 1 else frames * gain
        try:
            return converter(signature, self.card.signature)
        except ModelError as error:
            self._check_shape(signature.shape)
            raise ModelError(f"{self.path}: {error}") from None

    def _gain(self, units: str | None, scale: float | None) -> float:
        if scale is not None and not 0 < scale < math.inf:
            raise ModelError(f"the scale is {scale}. Give a positive number: kPa per unit of the data.")
        taught = self.card.units
        if units == "kPa":
            if kpa_per_unit := kpa_per(taught) or scale or self.card.scale:
                return 1 / kpa_per_unit
            raise ModelError(
                f"{self.path} was taught on data without pressure units, so it cannot read kPa. "
                "State the kPa that one unit of that data stands for: --scale, here or when training."
            )
        # Data that states no units is taken to be like the model's, unless either was turned over.
        if units != taught and ((units and taught) or (units or taught or "").startswith(INVERTED)):
            raise ModelError(
                f"{self.path} was taught on {taught or 'plain readings'}, and this data is in "
                f"{units or 'plain readings'}. Give the same --units and --invert as in training."
            )
        return 1.0

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        if shape != self.card.shape:
            raise ModelError(
                f"{self.path} is a model for a {shape_text(self.card.shape)} sensor, "
                f"not {shape_text(shape)}. Train one on this sensor's frames."
            )

    def _try_out(self) -> None:
        """Refuses a graph that contradicts its card now, not at the first touch."""
        try:
            probabilities, known = self.run(np.zeros((1, *self.card.shape), np.float32))
            sound = probabilities.shape == (1, len(self.card.labels)) and known.shape == (1,)
        except Exception:
            sound = False
        if not sound:
            raise ModelError(f"{self.path}: the model's graph does not match its metadata. Train it again.")
