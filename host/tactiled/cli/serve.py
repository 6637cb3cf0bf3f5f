"""The `tactiled` command."""

from pathlib import Path
from typing import Annotated

import typer

from tactiled.api.endpoints import PUBLISH
from tactiled.cli.options import Port, SensorSetup


def command(
    port: Port = None,
    model: Annotated[
        str | None, typer.Option(metavar="M.onnx", help="Without one there are no results.")
    ] = None,
    sensor: SensorSetup = None,
    publish: Annotated[str | None, typer.Option(metavar="ENDPOINT", help=f"Default: {PUBLISH}")] = None,
    control: Annotated[
        str | None, typer.Option(metavar="ENDPOINT", help="Default: a private socket, named in `status`.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="F.toml", help="Sensors and sockets. Implies --wait.")
    ] = None,
    scale: Annotated[
        float | None, typer.Option(help="kPa per unit of the model's training data, if that had no units.")
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for a port that is missing or busy.")] = False,
) -> None:
    """Read a pressure matrix, recognise what presses on it, and publish both over ZeroMQ."""
    import os

    from tactiled.daemon.config import Flags
    from tactiled.daemon.loop import Daemon
    from tactiled.daemon.systemd import start_logging

    start_logging()
    daemon = Daemon(Flags(config, sensor, port, model, scale, publish, control))
    daemon.run(wait_for_ports=wait or config is not None or "NOTIFY_SOCKET" in os.environ)


if __name__ == "__main__":
    from tactiled.cli.main import tactiled

    tactiled()
