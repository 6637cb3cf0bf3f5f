"""What the daemon publishes. The JSON Schemas in protocol/schemas are generated from these."""

import time
from typing import ClassVar, Literal

import msgspec
import numpy as np

from tactiled.arrays import Floats, Ints
from tactiled.sensor.pressure import RestLevel
from tactiled.sensor.settings import Sensor


class Message(msgspec.Struct):
    TOPIC: ClassVar[str]

    # First, so that a subscription can name one sensor.
    sensor: str
    time: float
    run: str

    @property
    def age_s(self) -> float:
        return time.time() - self.time


class PadLoad(msgspec.Struct):
    """What rests on one pad. The centre is [row, column] in taxels, or null when untouched."""

    name: str
    force_n: float
    area_mm2: float
    centre: tuple[float, float] | None


class Frame(Message):
    """One scan as pressure in kPa, flat and row-major."""

    TOPIC = "frame"

    seq: int
    device_time: float
    shape: list[int]
    pressure: list[float]
    saturated: list[int]
    calibrated: bool
    pads: list[PadLoad]

    @property
    def array(self) -> Floats:
        return np.array(self.pressure, np.float32).reshape(self.shape)


class Raw(Message):
    """The counts behind one frame, as the board scanned them; -1 where it sent none."""

    TOPIC = "raw"

    seq: int
    device_time: float
    touch: int | None
    shape: list[int]
    counts: list[int]
    totals: list[int]
    rest_microsiemens: list[float]
    zero_counts: float
    noise_counts: float

    def arrays(self) -> tuple[Ints, Ints, RestLevel]:
        """The arguments of `Converter.pressure`."""
        rest = RestLevel(np.reshape(self.rest_microsiemens, self.shape), self.zero_counts, self.noise_counts)
        return np.array(self.counts, np.int16).reshape(self.shape), np.array(self.totals, np.int16), rest


class Contact(Message, omit_defaults=True):
    """A touch starts or ends. `brief` marks the end of a brush."""

    TOPIC = "contact"

    touch: int
    state: Literal["start", "end"]
    reason: Literal["released", "fault", "tare"] | None = None
    brief: bool = False


class Verdict(msgspec.Struct):
    """The answer of an exploration so far, over its `touches`."""

    id: int
    touches: int
    finished: bool
    certainty: float
    label: str | None
    confidence: float
    known: bool
    probabilities: dict[str, float]


class Result(Message):
    """What the model makes of a touch. Exactly one result a touch is final."""

    TOPIC = "result"

    touch: int | None
    final: bool
    label: str
    confidence: float
    known: bool
    probabilities: dict[str, float]
    exploration: Verdict | None = None


class ModelInfo(msgspec.Struct):
    path: str
    labels: list[str]
    recipe: str
    simulated: bool


class Status(Message):
    """A sensor's state. `problem` says what is wrong and how to cure it."""

    TOPIC = "status"

    connected: bool
    frames: int
    lost: int
    corrupt: int
    repeated: int
    resets: int
    overloads: int
    touch: int | None
    result: Result | None
    exploration: Verdict | None
    rate: float
    port: str
    baud: int
    firmware: str | None
    calibrated: bool
    model: ModelInfo | None
    problem: str | None
    control: str


class Setup(Message):
    """The settings in force, with any calibration."""

    TOPIC = "setup"

    settings: Sensor


KINDS: dict[str, type[Message]] = {kind.TOPIC: kind for kind in (Frame, Raw, Contact, Result, Status, Setup)}
_ENCODER = msgspec.json.Encoder()
_DECODERS = {topic.encode(): msgspec.json.Decoder(kind) for topic, kind in KINDS.items()}


def encode(message: Message) -> bytes:
    return b"%s %s" % (message.TOPIC.encode(), _ENCODER.encode(message))


def decode(data: bytes) -> Message:
    topic, _, body = data.partition(b" ")
    return _DECODERS[topic].decode(body)


def prefix(topic: str, sensor: str | None = None) -> bytes:
    """What to subscribe to for a topic, of one sensor or of all."""
    return f'{topic} {{"sensor":"{sensor}"'.encode() if sensor else f"{topic} ".encode()
