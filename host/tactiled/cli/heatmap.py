"""Draws a sensor in the terminal."""

import numpy as np
from rich.console import Group
from rich.style import Style
from rich.text import Text

from tactiled.api.messages import Frame, Result, Status

#: Stops of a dark-to-light scale that reads the same with any kind of colour blindness.
_STOPS = np.array([(18, 18, 30), (60, 70, 140), (30, 150, 140), (140, 210, 70), (253, 231, 37)])
_LEVELS = 32
_STYLES = [
    Style(
        bgcolor="#{:02x}{:02x}{:02x}".format(
            *(int(np.interp(at, range(len(_STOPS)), part)) for part in _STOPS.T)
        )
    )
    for at in np.linspace(0, len(_STOPS) - 1, _LEVELS)
]


def describe(result: Result) -> str:
    return f"{result.label} ({result.confidence:.0%})" + (
        "" if result.known else ", but not like anything taught"
    )


def draw(frame: Frame | None, status: Status, full_kpa: float, footer: list[str]) -> Group:
    state = f"{status.rate:.0f} frames/s, {status.lost} lost" if status.connected else "not connected"
    lines = [Text(f"{status.sensor}: {state}", "bold")]
    if status.problem:
        lines.append(Text(status.problem, "red"))
    if frame and status.connected:
        pads = frame.array.reshape(-1, *frame.shape[-2:])
        levels = (np.sqrt(np.minimum(pads / full_kpa, 1)) * (_LEVELS - 1)).astype(int)
        for rows in levels.transpose(1, 0, 2).tolist():
            strips = [Text.assemble(*(("  ", _STYLES[level]) for level in row)) for row in rows]
            lines.append(Text(" ", no_wrap=True).join(strips))
        units = "kPa" if frame.calibrated else "nominal kPa"
        lines.append(Text.assemble("0 ", *((" ", style) for style in _STYLES[::2]), f" {full_kpa:g} {units}"))
        lines.append(
            Text(f"peak {pads.max():.0f} {units}, force {sum(pad.force_n for pad in frame.pads):.1f} N")
        )
    return Group(*lines, *map(Text, footer))
