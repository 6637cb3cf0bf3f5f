from pathlib import Path
from typing import Annotated, Any

import typer

from tactiled.cli import training_options as shared
from tactiled.cli.data_options import DataPaths, with_data_options
from tactiled.data.options import DataOptions


@with_data_options
@shared.with_recipe_options
def command(
    data: DataPaths,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model to write, such as model.onnx.")],
    recipe: Annotated[str, typer.Option(metavar="NAME", help=shared.RECIPES_HELP)] = "auto",
    seed: shared.Seed = 0,
    scale: Annotated[
        float | None,
        typer.Option(help="kPa per unit of data that has no units, so that the model can run live."),
    ] = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Mark the model as taught on simulation.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the model's card as JSON.")] = False,
    *,
    settings: dict[str, Any],
    options: DataOptions,
) -> None:
    """Teach a model from labelled touches, and score it on touches that it has not seen."""
    import msgspec

    from tactiled.data.samples import load_samples
    from tactiled.training.report_text import describe
    from tactiled.training.train import train

    with shared.shown_progress() as progress:
        samples = load_samples(data, options, labelled=True)
        summary = train(
            samples, output, recipe, seed, progress, options=settings, scale=scale, simulated=simulated
        )
    if as_json:
        print(msgspec.json.encode(summary.card).decode())
    else:
        print(*describe(summary.card, summary.confusion), f"Wrote {output}.", sep="\n")
