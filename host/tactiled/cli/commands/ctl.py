"""`tactile ctl`"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tactiled.api.endpoints import PUBLISH
from tactiled.cli.main import new_app
from tactiled.cli.options import Connect, Key, SensorName

if TYPE_CHECKING:
    from tactiled.api.client import Client

app = new_app("Ask a running daemon something, or command it. Answers are JSON lines.")
Control = Annotated[
    str | None, typer.Option(metavar="ENDPOINT", help="Its control socket. Default: the one in its status.")
]


class Method(StrEnum):
    SUM = "sum"
    MAX = "max"


@app.callback()
def _daemon(
    context: typer.Context,
    connect: Connect = PUBLISH,
    control: Control = None,
    sensor: SensorName = None,
    key: Key = None,
) -> None:
    context.obj = {"endpoint": connect, "control": control, "sensor": sensor, "key": key}


def _client(context: typer.Context, *topics: str) -> "Client":
    from tactiled.api.client import Client

    return context.with_resource(Client(topics=topics, **context.obj))


def _show(*answers: object) -> None:
    import msgspec

    for answer in answers:
        print(msgspec.json.encode(answer).decode(), flush=True)


@app.command()
def status(context: typer.Context) -> None:
    """The state and counters of each sensor."""
    _show(*_client(context).statuses())


@app.command()
def result(context: typer.Context) -> None:
    """The last final result, or null."""
    _show(_client(context).last_result())


@app.command()
def tare(context: typer.Context) -> None:
    """Take what is on the sensor as its rest level."""
    _client(context).tare()


@app.command()
def classify(context: typer.Context) -> None:
    """Run the model on the present frame."""
    _show(_client(context).classify())


@app.command()
def model(
    context: typer.Context,
    path: Path,
    scale: Annotated[
        float | None, typer.Option(help="kPa per unit of its training data, if that had no units.")
    ] = None,
) -> None:
    """Switch model, until the next reload or restart."""
    _client(context).use_model(path, scale)


@app.command()
def explore(
    context: typer.Context,
    method: Annotated[Method, typer.Option(help="How probabilities are combined.")] = Method.SUM,
    until: Annotated[
        float | None, typer.Option(help="Wait until this certain, such as 0.99, and print the answer.")
    ] = None,
    max_touches: Annotated[int | None, typer.Option(help="Wait for at most this many touches.")] = None,
) -> None:
    """Combine the touches that follow into one answer about one object."""
    from tactiled.api.messages import Status
    from tactiled.errors import ControlError

    client = _client(context, "status")
    started = client.explore(method.value, until, max_touches)
    while until is not None or max_touches is not None:
        client.wait_for(Status)
        verdict = client.status().exploration
        if verdict is None or verdict.id != started.id:
            raise ControlError("another exploration was started, or the daemon restarted.")
        if verdict.finished:
            return _show(verdict)


@app.command()
def conclude(context: typer.Context) -> None:
    """End the exploration and print its answer."""
    _show(_client(context).conclude())
