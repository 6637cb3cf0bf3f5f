"""What a model says about itself: JSON under one metadata key of its ONNX file."""

from typing import Annotated, Any

import msgspec

from tactiled.errors import ModelError
from tactiled.sensor.signature import Signature

METADATA_KEY = "tactiled"
VERSION = 1


class Score(msgspec.Struct, frozen=True):
    accuracy: float  #: 0 to 1, on samples that took no part in choosing or fitting the model
    samples: int
    held_out: str  #: what was kept whole: "samples", "touches" or "groups"


class Sensor(msgspec.Struct, frozen=True):
    shape: tuple[int, int, int]
    #: Wiring, orientation and curve; known only for a model taught from recordings.
    signature: Signature | None = None
    #: The pads' names, in order, where a table's headings gave them.
    pads: tuple[str, ...] | None = None


class Card(msgspec.Struct, frozen=True, kw_only=True):
    version: int = VERSION
    labels: tuple[str, ...]
    units: str | None = None
    #: kPa per unit of the training data, where the user stated it.
    scale: Annotated[float, msgspec.Meta(gt=0)] | None = None
    sensor: Sensor
    recipe: str
    score: Score | None = None
    simulated: bool = False
    seed: int = 0
    samples: int = 0
    #: What the recipe chose, for people to read.
    details: dict[str, Any] = {}
    notes: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.sensor.shape

    @property
    def signature(self) -> Signature | None:
        return self.sensor.signature


class _Versioned(msgspec.Struct):
    version: int


def read_card(metadata: dict[str, str], name: str) -> Card:
    if METADATA_KEY not in metadata:
        raise ModelError(f"{name} is an ONNX file, but not a tactiled model. Make one with `tactile train`.")
    try:
        version = msgspec.json.decode(metadata[METADATA_KEY], type=_Versioned).version
        if version > VERSION:
            raise ModelError(
                f"{name} is a model of version {version}, and this tactiled reads up to {VERSION}. "
                "Upgrade tactiled."
            )
        return msgspec.json.decode(metadata[METADATA_KEY], type=Card)
    except msgspec.DecodeError as error:
        raise ModelError(f"{name}: the model's metadata is damaged ({error}). Train it again.") from None
