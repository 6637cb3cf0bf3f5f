"""Multimodal learning: several models in one file, which answers with the mean of their probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from tactiled.arrays import Floats, Ints
from tactiled.errors import ModelError
from tactiled.inference import shape_text
from tactiled.inference.card import Card, Sensor
from tactiled.inference.model import Model, kpa_per
from tactiled.training.assembly import Assembly
from tactiled.training.export import check_destination, export
from tactiled.training.task import name_some

#: An ONNX file holds 2 GiB at most.
MAX_BYTES = 2_000_000_000
PROBES = 16


@dataclass(frozen=True)
class Member:
    model: Model
    #: Its column for each of the joined model's labels.
    columns: Ints
    #: From the joined model's units to its own.
    gain: float


@dataclass(frozen=True)
class Joined:
    """A frame is known if most members know it; in a tie, if they all give it the same label."""

    members: Sequence[Member]

    @property
    def details(self) -> dict[str, Any]:
        cards = [member.model.card for member in self.members]
        return {"members": [{"recipe": card.recipe, "score": card.score} for card in cards]}

    def predict(self, frames: Floats) -> tuple[Floats, Floats]:
        answers = [member.model.run(frames * np.float32(member.gain)) for member in self.members]
        each = np.stack([p[:, member.columns] for (p, _), member in zip(answers, self.members, strict=True)])
        agreed = np.ptp(each.argmax(axis=2), axis=0) == 0
        votes = np.sum([known for _, known in answers], axis=0)
        return each.mean(axis=0), votes + np.where(agreed, 0.25, -0.25) - len(self.members) / 2

    def graph(self) -> onnx.ModelProto:
        graph = Assembly(self.members[0].model.card.shape)
        op = graph.op
        each, votes = [], []
        for member in self.members:
            outputs = graph.include(
                onnx.load(member.model.path, "protobuf"), op("Mul", "frames", member.gain)
            )
            each.append(op("Gather", outputs["probabilities"], member.columns, axis=1))
            votes.append(op("Where", outputs["known"], 0.5, -0.5))
        best = [op("ArgMax", probabilities, axis=1, keepdims=0) for probabilities in each]
        agreed = op("Equal", op("Min", *best), op("Max", *best))
        return graph.model(
            probabilities=(op("Mean", *each), [len(self.members[0].columns)]),
            familiarity=(op("Sum", *votes, op("Where", agreed, 0.25, -0.25)), []),
        )


def join(paths: Sequence[Path], output: Path) -> Card:
    """The result takes the first model's order of labels and its units."""
    if len(paths) < 2:
        raise ModelError("joining takes two models or more. Name another.")
    models = [Model(path) for path in paths]
    if output.exists() and any(output.samefile(path) for path in paths):
        raise ModelError(f"{output} is one of the models to join, so it is kept. Choose another name.")
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise ModelError("together these models pass the 2 GB that an ONNX file holds. Join fewer.")
    check_destination(output)
    first, cards = models[0], [model.card for model in models]
    joined = Joined([_member(model, first) for model in models])
    signatures = {card.signature for card in cards if card.signature}
    pads = {card.sensor.pads for card in cards if card.sensor.pads}
    if len(signatures) > 1 or len(pads) > 1:
        raise ModelError(
            "these models were taught with different wiring, orientation or calibration. "
            "Train them with one set-up (--sensor), then join them."
        )
    card = Card(
        labels=first.card.labels,
        units=first.card.units,
        scale=first.card.scale,
        sensor=Sensor(first.card.shape, next(iter(signatures), None), next(iter(pads), None)),
        recipe="+".join(card.recipe for card in cards),
        simulated=any(card.simulated for card in cards),
        samples=max(card.samples for card in cards),
        details=joined.details,
        notes=tuple(dict.fromkeys(note for card in cards for note in card.notes)),
    )
    export(joined, card, _probes(card.shape), output)
    return card


def _member(model: Model, first: Model) -> Member:
    own, lead, both = model.card, first.card, f"{first.path} and {model.path}"
    if own.shape != lead.shape:
        shapes = f"{shape_text(lead.shape)} and {shape_text(own.shape)}"
        raise ModelError(f"{both} are for different sensors, {shapes}. Join models of one sensor.")
    if odd := set(own.labels) ^ set(lead.labels):
        raise ModelError(f"only one of {both} knows {name_some(sorted(odd))}. Teach both the same objects.")
    own_kpa, lead_kpa = (kpa_per(card.units) or card.scale for card in (own, lead))
    if own_kpa and lead_kpa:
        gain = lead_kpa / own_kpa
    elif own_kpa or lead_kpa or own.units != lead.units:
        raise ModelError(
            f"{both} were taught in units that cannot be converted. "
            "Train both on the same data, with the same --scale if any."
        )
    else:
        gain = 1.0
    return Member(model, np.array([own.labels.index(label) for label in lead.labels]), gain)


def _probes(shape: tuple[int, ...]) -> Floats:
    """No data is at hand, and its scale is unknown, so the check is on noise of many magnitudes."""
    noise = np.random.default_rng(0).random((PROBES, *shape)) ** 4
    return (noise * np.geomspace(0.1, 1000, PROBES).reshape(-1, 1, 1, 1)).astype(np.float32)
