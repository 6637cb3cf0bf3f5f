"""Tests a finished model on labelled data, such as another day's."""

from collections.abc import Iterable

import numpy as np

from tactiled.data.dataset import Dataset
from tactiled.errors import DataError
from tactiled.inference.model import Model
from tactiled.training.evaluate import MEASURES, Answers, confusion
from tactiled.training.report import Report, Table
from tactiled.training.task import name_some


def assess(model: Model, pieces: Iterable[Dataset], title: str) -> Report:
    """`pieces` are labelled, with one frame a touch."""
    labels = model.card.labels
    numbers = {label: index for index, label in enumerate(labels)}
    parts = []
    for piece in pieces:
        assert piece.labels is not None
        probabilities, known = model.run(
            model.adapter(piece.signature, piece.units, pads=piece.pads)(piece.frames)
        )
        parts.append(
            ([numbers.get(label, -1) for label in piece.labels], probabilities.argmax(axis=1), known)
        )
    truth, given, known = (np.concatenate(column) for column in zip(*parts, strict=True))
    taught = truth >= 0
    if not taught.any():
        raise DataError(f"no sample has one of the model's labels ({name_some(labels)}). Check --label-from.")
    answers = Answers(truth[taught], given[taught], {})
    columns = ["Model", *(f"{measure} %" for measure in MEASURES), "Known %"]
    row: list[str | int | float] = [
        model.path.name,
        *answers.measures().tolist(),
        100 * float(known[taught].mean()),
    ]
    if not taught.all():
        columns.append("Untaught, refused %")
        row.append(100 * float((~known[~taught]).mean()))
    return Report(
        title=title,
        about={"samples": len(truth), "untaught samples": int((~taught).sum()), "classes": len(labels)},
        notes=[],
        sections=[
            Table("Test", columns, [row], "A fair score only if the model was not trained on this data."),
            confusion(model.path.name, labels, [answers]),
        ],
    )
