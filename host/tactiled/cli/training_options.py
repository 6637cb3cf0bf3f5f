"""What `train` and `evaluate` share: the recipes' options, and a view of their progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from tactiled.cli.option_group import Group, with_options

RECIPES_HELP = "auto, svm, desvm, gnb, knn, tree, forest, plain-svm, cnn, or a network such as resnet18."
LOG_INTERVAL_S = 5

Seed = Annotated[
    int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="Fixes the splits and the search.")
]
_RECIPE_OPTIONS: Group = {
    "scaling": (str, "minmax|zscore|none", "For desvm, which else validates it, and its baselines (minmax)."),
    "gamma_only": (bool, None, "For desvm: leave C at 1, as the paper does."),
    "resolution": (str, "PX", "For a network: enlarge to 128, or 112x200."),
    "frozen": (bool, None, "For a network: fit only its last layer."),
    "weights": (Path, "FILE", "For a network: its weights, instead of the model hub's."),
    "learning_rate": (str, "RATE|search", "For a network."),
    "epochs": (int, "N", "For cnn or a network."),
}


def with_recipe_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's parameter `settings` by the recipes' options; it receives those given."""
    return with_options(command, "settings", _RECIPE_OPTIONS, dict)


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
