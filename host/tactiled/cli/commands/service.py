"""`tactile service`"""

from pathlib import Path
from typing import Annotated

import typer

from tactiled.cli.main import new_app
from tactiled.cli.options import Port, SensorSetup

app = new_app("Run the daemon under systemd, and open it to other machines.")
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print what would be done, and do nothing.")]
Root = Annotated[Path, typer.Option(help="Write the files under this folder, for an image, and run nothing.")]


@app.command()
def install(
    port: Port = None,
    sensor: SensorSetup = None,
    name: Annotated[
        str | None, typer.Option(help="Of the sensor. Install again with another to add a board.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="Copied to where the service can read it.")] = None,
    scale: Annotated[
        float | None, typer.Option(help="kPa per unit of the model's training data, if that had no units.")
    ] = None,
    dry_run: DryRun = False,
    root: Root = Path("/"),
) -> None:
    """Install and start the service. Run it with sudo."""
    from tactiled.tools.service.install import plan_install
    from tactiled.tools.service.steps import carry_out

    carry_out(plan_install(root, port, sensor, name, model, scale), root, dry_run)


@app.command()
def uninstall(dry_run: DryRun = False, root: Root = Path("/")) -> None:
    """Stop and remove the service. Its configuration, models and keys stay."""
    from tactiled.tools.service.install import plan_uninstall
    from tactiled.tools.service.steps import carry_out

    carry_out(plan_uninstall(root), root, dry_run)


@app.command()
def remote(
    client: Annotated[
        str, typer.Argument(help="A name for the other machine; its key is written to NAME.key.")
    ],
    listen: Annotated[
        str | None,
        typer.Option(metavar="ENDPOINT", help="Default: tcp://*:5557. Control takes the next port."),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="For a daemon that is not the installed service.")
    ] = None,
    root: Root = Path("/"),
) -> None:
    """Let one more machine in, with encryption, and write its key."""
    from tactiled.tools.service.remote import allow_client

    allow_client(client, listen, config, root)
