"""What `train` and `evaluate` share: the recipes' options, and a view of their progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

RECIPES_HELP = "auto, svm, desvm, gnb, knn, tree, forest, plain-svm, cnn, or a network such as resnet18."
LOG_INTERVAL_S = 5

Seed = Annotated[
    int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="Fixes the splits and the search.")
]
Scaling = Annotated[
    str | None,
    typer.Option(
        metavar="minmax|zscore|none",
        help="For desvm, which otherwise validates it, and its baselines (minmax).",
    ),
]
GammaOnly = Annotated[bool, typer.Option("--gamma-only", help="For desvm: leave C at 1, as the paper does.")]
Resolution = Annotated[
    str | None, typer.Option(metavar="PX", help="For a network: enlarge to 128, or 112x200.")
]
Frozen = Annotated[bool, typer.Option("--frozen", help="For a network: fit only its last layer.")]
Weights = Annotated[Path | None, typer.Option(help="For a network: its weights, instead of the model hub's.")]
LearningRate = Annotated[str | None, typer.Option(metavar="RATE|search", help="For a network.")]
Epochs = Annotated[int | None, typer.Option(metavar="N", help="For cnn or a network.")]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value is not False}


@contextmanager
def shown_progress() -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal; elsewhere a line now and then. Both go to standard error."""
    if sys.stderr.isatty():
        from rich import progress
        from rich.console import Console

        step_text = progress.TextColumn("{task.description}", markup=False)
        columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn(), step_text
        with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Reading", total=1)
            yield lambda step, done: bar.update(task, description=step, completed=done)
        return
    due = time.monotonic() + LOG_INTERVAL_S

    def log(step: str, done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_INTERVAL_S
            print(f"{done:4.0%} {step}", file=sys.stderr, flush=True)

    yield log
