"""Reports and training summaries for the terminal."""

from collections.abc import Iterator

import numpy as np
from rich import box, table
from rich.console import Console
from rich.text import Text

from tactiled.inference import printable, shape_text
from tactiled.inference.card import Card
from tactiled.training.report import Chart, Confusion, Report, Table, cell_text

MOST_MISTAKES = 3


def commonest_mistakes(labels: list[str], counts: list[list[int]]) -> str:
    wrong = np.array(counts) * (1 - np.eye(len(labels), dtype=int))
    worst = zip(
        *np.unravel_index(np.argsort(-wrong, axis=None, kind="stable")[:MOST_MISTAKES], wrong.shape),
        strict=True,
    )
    found = [
        f"{labels[true]} taken for {labels[given]} ({wrong[true, given]})"
        for true, given in worst
        if wrong[true, given]
    ]
    return printable(", ".join(found))


def describe(card: Card, counts: list[list[int]]) -> Iterator[str]:
    shape = shape_text(card.shape)
    yield f"{card.samples} samples of {len(card.labels)} classes, {shape}, recipe {card.recipe}."
    for name, value in card.details.items():
        parts = value.items() if isinstance(value, dict) else [("", value)]
        if not any(isinstance(part, list | dict) for _, part in parts):
            texts = (
                f"{key} {part:.3g}" if isinstance(part, float) else f"{key} {part}" for key, part in parts
            )
            yield f"  {name}: {', '.join(text.strip() for text in texts)}"
    if score := card.score:
        whole = "" if score.held_out == "samples" else f", holding out whole {score.held_out}"
        yield f"Held-out accuracy: {score.accuracy:.1%} of {score.samples} samples{whole}."
    if mistakes := commonest_mistakes(list(card.labels), counts):
        yield f"Commonest mistakes: {mistakes}."
    yield from (f"Note: {note}" for note in card.notes)
    if card.units != "kPa" and card.scale is None:
        yield "Note: The data has no pressure units, so running this model live needs --scale."


def show(report: Report) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(printable(report.title), style="bold")
    console.print(
        ", ".join(f"{name}: {value}" for name, value in report.about.items()), end="\n\n", soft_wrap=True
    )
    for section in report.sections:
        if isinstance(section, Table):
            console.print(Text.assemble((section.title, "bold"), "  ", section.caption))
            console.print(_table(section))
        elif isinstance(section, Confusion):
            mistakes = commonest_mistakes(section.labels, section.counts) or "no mistakes"
            console.print(Text.assemble((printable(section.title), "bold"), "  ", mistakes), soft_wrap=True)
        elif isinstance(section, Chart) and section.x_label == "Generation":
            ends = [f"{name} {values[0]:.2f} to {values[-1]:.2f}" for name, values in section.series.items()]
            console.print(Text.assemble((section.title, "bold"), f"  {section.y_label}: ", "; ".join(ends)))
    for note in report.notes:
        console.print(f"Note: {note}", style="yellow", soft_wrap=True)


def _table(section: Table) -> table.Table:
    drawn = table.Table(box=box.SIMPLE_HEAD)
    for index, column in enumerate(section.columns):
        drawn.add_column(Text(printable(column)), justify="right" if index else "left", overflow="fold")
    for row in section.rows:
        drawn.add_row(*(Text(printable(cell_text(cell))) for cell in row))
    return drawn
