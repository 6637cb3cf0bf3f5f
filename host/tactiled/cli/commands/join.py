from pathlib import Path
from typing import Annotated

import typer


def command(
    models: Annotated[list[Path], typer.Argument(help="Models of one sensor and the same objects.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The joined model to write.")],
) -> None:
    """Join models into one that averages their probabilities."""
    from tactiled.training.join import join

    card = join(models, output)
    print(f"Wrote {output}: {card.recipe}, {len(card.labels)} classes.")
    print("It has no score of its own; `tactile evaluate DATA --study pairs` measures a pair.")
