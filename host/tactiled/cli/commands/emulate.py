"""`tactile emulate`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tactiled.cli.data_options import with_data_options
from tactiled.data.options import DataOptions


class Film(StrEnum):
    PAPER = "paper"
    VELOSTAT = "velostat"


class Bridge(StrEnum):
    CLEAN = "clean"
    GENUINE = "16u2"


@with_data_options
def command(
    data: Annotated[
        list[Path] | None, typer.Argument(help="Press these frames, once each, instead of simulated objects.")
    ] = None,
    link: Annotated[Path | None, typer.Option(help="Also give the port this name.")] = None,
    objects: Annotated[
        list[str] | None, typer.Option("--object", help="Press only this object; repeatable.")
    ] = None,
    hold: Annotated[float, typer.Option(min=0, help="Seconds that each press is held.")] = 0.8,
    scale: Annotated[
        float | None, typer.Option(min=0, help="kPa per unit of DATA that has no units.")
    ] = None,
    untouched: Annotated[bool, typer.Option("--untouched", help="Press nothing.")] = False,
    material: Annotated[Film, typer.Option(help="Velostat rests unevenly and creeps.")] = Film.PAPER,
    noise: Annotated[float, typer.Option(min=0, help="RMS, in counts.")] = 1.0,
    bridge: Annotated[Bridge, typer.Option(help="The USB chip.")] = Bridge.CLEAN,
    firmware: Annotated[Path | None, typer.Option(help="Run this firmware.elf on a simulated chip.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    *,
    options: DataOptions,
) -> None:
    """Stand in for a board on a pseudo-terminal. The first line of output is its port.

    --sensor is the preset or file to emulate. Pressing starts a second after a host has set the board up.
    """
    import signal
    import time
    from contextlib import suppress
    from dataclasses import replace

    from tactiled.emulator import playlist
    from tactiled.emulator.board import EmulatedBoard
    from tactiled.emulator.bridge import BRIDGES
    from tactiled.emulator.chip import SimulatedChip
    from tactiled.emulator.device import Adc
    from tactiled.emulator.hand import press_objects
    from tactiled.emulator.material import MATERIALS
    from tactiled.emulator.pty import PtyBoard
    from tactiled.emulator.stand import Stand
    from tactiled.sensor.settings import load_sensor

    sensor, adc = load_sensor(options.sensor or "palm"), Adc(noise)
    device = SimulatedChip(sensor, adc, firmware, seed=seed) if firmware else EmulatedBoard(sensor, adc, seed)
    stand = Stand(sensor, device, MATERIALS[material], BRIDGES[bridge](), seed)
    if data:
        moves = playlist.press_data(data, replace(options, sensor=None), sensor.shape, scale, hold)
    else:
        moves = press_objects(sensor.shape, seed, hold, objects)
    stand.hand.on_label = lambda label: print(label, flush=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), PtyBoard(stand, link) as board:
        print(board.port, flush=True)
        if not untouched:
            stand.hand.play(playlist.wait_for_host(stand), moves)
        while board.running:
            time.sleep(0.2)
