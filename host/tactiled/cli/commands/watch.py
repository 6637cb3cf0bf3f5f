"""`tactile watch`"""

from typing import Annotated

import typer

from tactiled.api.endpoints import PUBLISH
from tactiled.cli.options import Connect, Key, SensorName

REDRAW_S = 0.05


def command(
    connect: Connect = PUBLISH,
    sensor: SensorName = None,
    full_kpa: Annotated[float, typer.Option(min=0.001, help="The top of the colour scale.")] = 300,
    seconds: Annotated[float | None, typer.Option(help="Stop after this long.")] = None,
    key: Key = None,
) -> None:
    """Show a live heat map and the results in the terminal."""
    import time
    from contextlib import suppress

    from rich.live import Live

    from tactiled import Client, Frame, Result, Status
    from tactiled.cli.heatmap import describe, draw

    with Client(connect, sensor=sensor, topics=(), key=key) as probe:
        sensor = probe.latest(Status).sensor
    began, answer = time.monotonic(), []
    with (
        Client(connect, sensor=sensor, topics=["result"], key=key) as client,
        Live(auto_refresh=False) as live,
        suppress(KeyboardInterrupt),
    ):
        while seconds is None or time.monotonic() - began < seconds:
            if isinstance(result := client.receive(REDRAW_S), Result):
                answer = [f"touch {result.touch}: {describe(result)}{'' if result.final else ' ...'}"]
                if result.final:
                    live.console.print(answer[0], markup=False, highlight=False)
            status = client.latest(Status)
            if status.age_s > 3 and not key:
                status.connected, status.problem = False, "the daemon has stopped publishing."
            frame = client.latest(Frame) if status.connected else None
            live.update(draw(frame, status, full_kpa, answer), refresh=True)
    print()
