"""`tactile replay`"""

import signal
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tactiled.api.endpoints import PUBLISH
from tactiled.cli.data_options import DataPaths, with_data_options
from tactiled.data.options import DataOptions


@with_data_options
def command(
    data: DataPaths,
    model: Annotated[
        Path | None, typer.Option(metavar="M.onnx", help="Print its answer for each touch.")
    ] = None,
    publish: Annotated[str, typer.Option(metavar="ENDPOINT", help="Where subscribers can listen.")] = PUBLISH,
    *,
    options: DataOptions,
) -> None:
    """Play a recording in real time through a daemon of its own."""
    from tactiled.api.messages import Contact, Result
    from tactiled.data.load import stream
    from tactiled.inference import printable
    from tactiled.sensor.settings import load_sensor
    from tactiled.tools.replay import recorded_sensor, replay

    sensor = recorded_sensor(data, options.sensor)
    if sensor is None:
        sensor = load_sensor(options.sensor or "palm")
        options = replace(options, sensor=None, likely_shape=sensor.shape)

    def report(label: str, last: Contact | Result) -> None:
        answer = ""
        if isinstance(last, Result):
            answer = f" -> {last.label} {last.confidence:.0%}" + " (not known)" * (not last.known)
        print(printable(f"touch {last.touch}: {label}{answer}"), flush=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the daemon is stopped too
    replay(stream(data, options), sensor, publish, model, report)
