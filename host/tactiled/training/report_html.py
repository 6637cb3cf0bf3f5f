"""A report as one HTML file that needs nothing else."""

import base64
import io
import warnings

import jinja2
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tactiled.inference import printable
from tactiled.training.report import Chart, Confusion, Report, cell_text
from tactiled.training.report_text import commonest_mistakes

#: Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#222222")
MARKERS = "osD^vPX*"
STYLE = {
    "svg.fonttype": "none",  # the browser draws the text, so labels in any script show
    "svg.hashsalt": "tactiled",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}
MOST_NUMBERED_CLASSES = 30
MOST_NAMED_CLASSES = 60


def render(report: Report) -> str:
    pages = jinja2.Environment(loader=jinja2.PackageLoader("tactiled.training"), autoescape=True)
    pages.filters.update(cell=cell_text, picture=_picture)
    return pages.get_template("report.html").render(report=report, mistakes=commonest_mistakes)


def _picture(section: Chart | Confusion) -> str:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if isinstance(section, Chart):
            figure = Figure((6, 3.6), layout="constrained")
            _draw_chart(figure.subplots(), section)
        else:
            side = float(np.clip(0.27 * len(section.labels), 3, 8))
            figure = Figure((side, side))
            _draw_confusion(figure.add_axes((0, 0, 1, 1)), section)
        drawing = io.BytesIO()
        figure.savefig(drawing, format="svg", bbox_inches="tight", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()


def _short(label: str) -> str:
    return printable(label if len(label) <= 24 else label[:23] + "…")


def _draw_chart(axes: Axes, chart: Chart) -> None:
    named = any(isinstance(value, str) for value in chart.x)
    x = np.arange(len(chart.x)) if named else np.array(chart.x)
    width = 0.8 / len(chart.series)
    for index, (name, values) in enumerate(chart.series.items()):
        look = {"label": _short(name), "color": COLOURS[index % len(COLOURS)]}
        marker = MARKERS[index % len(MARKERS)] if len(x) <= 20 or chart.style == "points" else ""
        aside = (index - (len(chart.series) - 1) / 2) * width * named
        if chart.style == "bars":
            axes.bar(x + aside, values, width, **look)  # type: ignore[arg-type]
        elif chart.style == "points":
            axes.plot(x + aside / 2, values, marker, markersize=5, **look)  # type: ignore[arg-type]
        else:
            axes.plot(x, values, marker=marker, markersize=4, linewidth=1.3, **look)  # type: ignore[arg-type]
    if named:
        axes.set_xticks(x, [_short(str(value)) for value in chart.x], rotation=0 if len(x) < 8 else 90)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label, axisbelow=True)
    axes.grid(axis="y", color="#e5e8eb")
    axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=4)


def _draw_confusion(axes: Axes, confusion: Confusion) -> None:
    counts = np.array(confusion.counts)
    # The root keeps a rare mistake visible beside a full diagonal.
    shade = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    axes.imshow(shade, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.set(xlabel="Answer", ylabel="Truth")
    if len(counts) <= MOST_NAMED_CLASSES:
        names = [_short(label) for label in confusion.labels]
        axes.set_xticks(
            range(len(counts)), names, rotation=45, ha="right", rotation_mode="anchor", fontsize=8
        )
        axes.set_yticks(range(len(counts)), names, fontsize=8)
    if len(counts) <= MOST_NUMBERED_CLASSES:
        for true, given in np.argwhere(counts):
            colour = "white" if shade[true, given] > 0.6 else "black"
            axes.text(
                given, true, str(counts[true, given]), ha="center", va="center", fontsize=7.5, color=colour
            )
