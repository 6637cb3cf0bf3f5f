"""`tactile studio`"""

from pathlib import Path
from typing import Annotated

import typer

from tactiled.api.endpoints import PUBLISH
from tactiled.cli.options import Connect, Key


def command(
    connect: Connect = PUBLISH,
    http_port: Annotated[
        int, typer.Option(min=0, max=65535, help="Port of the page; 0 takes a free one.")
    ] = 0,
    folder: Annotated[Path, typer.Option(help="Recording folder that holds what is taught.")] = Path(
        "recordings"
    ),
    key: Key = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """See the sensor, teach it objects and try them, in a browser."""
    from tactiled.studio.server import serve

    serve(connect, folder, http_port, key=key, browser=browser)
