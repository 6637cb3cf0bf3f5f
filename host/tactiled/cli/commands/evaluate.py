from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tactiled.cli import training_options as shared
from tactiled.cli.data_options import DataPaths, with_data_options
from tactiled.data.options import DataOptions
from tactiled.errors import DataError

if TYPE_CHECKING:
    from tactiled.training.report import Report


@with_data_options
@shared.with_recipe_options
def command(
    data: DataPaths,
    recipes: Annotated[
        list[str] | None,
        typer.Option("--recipe", metavar="NAME", help=f"Repeatable: {shared.RECIPES_HELP}"),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(help="Also write the report, with figures, as one page.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    repeats: Annotated[int, typer.Option(min=1, max=1000, help="Random splits.")] = 10,
    folds: Annotated[int, typer.Option(min=0, max=1000, help="Folds of cross-validation; 0 skips it.")] = 10,
    model: Annotated[Path | None, typer.Option(help="Instead: test this model on the data.")] = None,
    untaught: Annotated[
        int | None,
        typer.Option(metavar="N", help="Instead: leave N classes out, and see if they are refused."),
    ] = None,
    studies: Annotated[
        list[str] | None,
        typer.Option(
            "--study", metavar="NAME", help="Instead, repeatable: resolution, networks, pairs, touches."
        ),
    ] = None,
    resolutions: Annotated[str, typer.Option(metavar="PX,PX", help="For --study resolution.")] = "",
    jobs: Annotated[int, typer.Option(help="Processes for --study; -1 is one a core.")] = -1,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler for --study.")
    ] = None,
    seed: shared.Seed = 0,
    *,
    settings: dict[str, Any],
    options: DataOptions,
) -> None:
    """Compare recipes on held-out data: by default DESVM, its five baselines and auto."""
    from tactiled.data.samples import load_samples, stream_samples
    from tactiled.inference import shape_text
    from tactiled.inference.model import Model
    from tactiled.training import evaluate
    from tactiled.training.assess import assess
    from tactiled.training.cautions import cautions
    from tactiled.training.export import check_destination
    from tactiled.training.report import Report
    from tactiled.training.task import make_task

    if bool(model) + (untaught is not None) + bool(studies) > 1:
        raise DataError("--model, --untaught and --study are separate evaluations. Give one of them.")
    if model and (recipes or settings):
        raise DataError("--model tests a finished model, so leave out --recipe and its options.")
    if (resolutions or cluster) and not studies:
        raise DataError("--resolutions and --cluster belong to --study. Name a study, or leave them out.")
    if folds == 1:
        raise DataError("--folds is 1. Give 2 or more, or 0 to skip cross-validation.")
    if html:
        check_destination(html, ".html")
    title = "Evaluation of " + data[0].resolve().name + (f" and {len(data) - 1} more" if data[1:] else "")
    if model:
        loaded = Model(model)
        pieces = stream_samples(data, replace(options, likely_shape=loaded.card.shape), labelled=True)
        return _deliver(assess(loaded, pieces, title), html, as_json)

    with shared.shown_progress() as progress:
        samples = load_samples(data, options, labelled=True)
        task = make_task(samples, seed, settings, progress)
        if studies:
            from tactiled.training import studies as palm_paper
            from tactiled.training.cluster import workers

            with workers(jobs, cluster):
                sections = palm_paper.run(task, studies, recipes or [], _sizes(resolutions), repeats)
        elif untaught is not None:
            sections = evaluate.untaught(task, recipes or ["auto"], untaught, repeats)
        else:
            sections = evaluate.compare(task, recipes or evaluate.COMPARED, repeats, folds)
    about: dict[str, str | int] = {
        "samples": len(task),
        "classes": len(task.labels),
        "shape": shape_text(task.frames.shape[1:]),
        "held out": task.held_out,
        "seed": seed,
    }
    _deliver(
        Report(title=title, about=about, notes=list(cautions(samples, task)), sections=sections),
        html,
        as_json,
    )


def _sizes(text: str) -> list[int]:
    try:
        return [int(size) for size in text.replace(",", " ").split()]
    except ValueError:
        raise DataError(f"--resolutions is {text!r}. Give whole numbers, such as 16,32,64.") from None


def _deliver(report: "Report", html: Path | None, as_json: bool) -> None:
    import msgspec

    from tactiled.data.files import written
    from tactiled.training.report_text import show

    if as_json:
        print(msgspec.json.encode(report).decode())
    else:
        show(report)
    if html:
        from tactiled.training.report_html import render

        with written(html) as file:
            file.write(render(report).encode())
