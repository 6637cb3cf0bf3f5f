"""The stream of answers behind `tactile predict`."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby
from typing import BinaryIO, TextIO

import msgspec
from msgspec.structs import asdict

from tactiled.data.dataset import Dataset
from tactiled.inference import printable
from tactiled.inference.exploration import Exploration
from tactiled.inference.model import Model, Prediction

#: Frames that a thread takes at once.
SHARE = 256


class Answer(Prediction, frozen=True, omit_defaults=True):
    #: The label and group that the data gave.
    truth: str | None = None
    group: str | None = None
    #: How many samples an exploration combined.
    touches: int | None = None


def predicted(model: Model, pieces: Iterable[Dataset], scale: float | None) -> Iterator[Answer]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for piece in pieces:
            adapt = model.adapter(piece.signature, piece.units, scale, piece.pads)
            for start in range(0, len(piece), 16 * SHARE):
                part = piece.take(slice(start, start + 16 * SHARE))
                frames = adapt(part.frames)
                shares = pool.map(
                    model.predict, (frames[at : at + SHARE] for at in range(0, len(part), SHARE))
                )
                truths, groups = (
                    [None] * len(part) if c is None else c.tolist() for c in (part.labels, part.groups)
                )
                for prediction, truth, group in zip(chain.from_iterable(shares), truths, groups, strict=True):
                    yield Answer(**asdict(prediction), truth=truth or None, group=group)


def explored(answers: Iterable[Answer], rule: str) -> Iterator[Answer]:
    for (truth, group), run in groupby(answers, lambda answer: (answer.truth, answer.group)):
        exploration = Exploration(rule)
        for answer in run:
            exploration.add(answer)
        assert exploration.answer is not None
        yield Answer(**asdict(exploration.answer), truth=truth, group=group, touches=exploration.touches)


def write_json(answers: Iterable[Answer], stream: BinaryIO) -> None:
    encode = msgspec.json.Encoder().encode
    stream.writelines(encode(answer) + b"\n" for answer in answers)


def write_text(answers: Iterable[Answer], stream: TextIO) -> None:
    labelled = right = 0
    for number, answer in enumerate(answers, 1):
        line = f"{number:>6}  {answer.confidence:6.1%}  {answer.label}"
        if not answer.known:
            line += "  (not like anything taught)"
        if answer.truth is not None:
            labelled += 1
            right += answer.truth == answer.label
            line += "" if answer.truth == answer.label else f"  (labelled {answer.truth})"
        print(printable(line), file=stream)
    if labelled:
        print(f"{right} of {labelled} agree with the data's labels ({right / labelled:.1%}).", file=stream)
