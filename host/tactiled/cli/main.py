"""The entry points `tactile` and `tactiled`."""

import importlib
import os
import pkgutil
import sys

import typer

from tactiled.cli import commands
from tactiled.errors import TactiledError


def new_app(summary: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=summary, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


def tactile() -> None:
    app = new_app("Set up a pressure matrix, teach it objects and watch it work.")
    app.callback(no_args_is_help=True)(lambda: None)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    asked = [name for name in names if sys.argv[1:2] == [name]]
    for name in asked or names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, no_args_is_help=True)
        else:
            app.command(name)(module.command)
    _run(app, "tactile")


def tactiled() -> None:
    # Frames are tiny: a BLAS thread pool would only spin. It must be set before NumPy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from tactiled.cli.serve import command

    app = new_app()
    app.command()(command)
    _run(app, "tactiled")


def _run(app: typer.Typer, program: str) -> None:
    try:
        app(prog_name=program)
    except TactiledError as error:
        sys.exit(f"{program}: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"{program}: {where}{error.strerror or error}")
