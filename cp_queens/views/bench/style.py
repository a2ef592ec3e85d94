"""How the figures look. The first seven colours are Okabe and Ito's, and markers tell the lines apart in grey too."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from cp_queens.harness.bench.summary import needs_log_scale
from cp_queens.views.durations import duration

COLOURS: tuple[str, ...] = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
COLOURS += ("#882255", "#999933", "#332288", "#8c6d31", "#44aa99")
MARKERS = "osDvP^X*<>ph"
DASHES = ("-", "--", "-.", ":")
GREY = "#666666"
POINTS_PER_INCH = 72
WIDTH = 7.0
"""Inches: the text width of a two-column paper."""

Captioned = tuple[Figure, str] | None
"""A figure and its caption, or None if it does not apply to these runs."""

SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,  # a $ in a user's label is a dollar
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
}


def line_style(place: int) -> dict[str, Any]:
    """The colour, marker and dashes of the configuration at this place in the grid."""
    cycle, colour = divmod(place, len(COLOURS))
    return {"color": COLOURS[colour], "marker": MARKERS[place % len(MARKERS)], "linestyle": DASHES[cycle % len(DASHES)]}


def panels(count: int, height: float) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, [figure.add_subplot(1, count, place + 1) for place in range(count)]


def panel_grid(count: int) -> tuple[Figure, list[Axes]]:
    """Small plots, up to three in a row."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(WIDTH, rows * (3.4, 2.5, 1.95)[columns - 1]), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def legend(figure: Figure, entries: dict[str, dict[str, Any]]) -> None:
    """Below the plots, where it hides no line. The figure grows to make room for it."""
    labels = [textwrap.fill(printable(label), 95) for label in entries]
    rows = math.ceil(len(labels) / max(1, 100 // (max(map(len, labels)) + 8)))
    columns = math.ceil(len(labels) / rows)
    lines = sum(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.2 * math.ceil(lines / columns))
    handles = [Line2D([], [], **style) for style in entries.values()]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def heading(figure: Figure, text: str) -> None:
    """Above the plots, so that a figure says what it shows when it stands alone. The figure grows to make room."""
    lines = textwrap.wrap(printable(text), 95)
    figure.set_figheight(figure.get_figheight() + 0.08 + 0.16 * len(lines))
    figure.suptitle("\n".join(lines), size=9.5)


def log_scale(axis: Axis, seconds: bool = False, ticks: int = 12) -> None:
    """Call this after plotting. Ticks are plain text, such as 10 ms and 100k."""
    axes: Any = axis.axes
    name = "x" if axis is axes.xaxis else "y"
    axes.set(**{f"{name}scale": "log"})
    low, high = sorted(axis.get_view_interval())
    is_narrow = 3 * math.log10(high / low) < ticks / 2
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_narrow else (1,), numticks=ticks))
    axis.set_major_formatter(FuncFormatter(lambda value, _: duration(value, exact=True) if seconds else amount(value)))
    axis.set_minor_formatter(NullFormatter())


def size_axis(axes: Axes, sizes: Sequence[int], most: int = 16) -> None:
    distinct = sorted(set(sizes))
    if needs_log_scale(distinct):
        log_scale(axes.xaxis)
    elif len(distinct) > most:
        axes.xaxis.set_major_locator(MaxNLocator(most, integer=True))
    if len(distinct) <= most and not (needs_log_scale(distinct) and len(distinct) > most // 2):
        axes.xaxis.set_major_locator(FixedLocator(distinct))
        axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("N")


def amount(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size and value % (size / 10) == 0:
            return f"{value / size:g}{suffix}"
    return f"{value:,.10g}"


class _Renderer(RendererSVG):
    """Text stays text, and the viewer's fonts draw it. So a letter that our font lacks needs room, and no warning."""

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        font = get_font(findfont(prop))
        measurable = "".join(letter if font.get_char_index(ord(letter)) else "W" for letter in s)
        return super().get_text_width_height_descent(measurable, prop, ismath)  # type: ignore[no-untyped-call]


class _Canvas(FigureCanvasSVG):
    def get_renderer(self, file: io.StringIO | None = None) -> Any:
        """Matplotlib asks for one without a file, to lay the figure out."""
        width, height = self.figure.bbox.size
        metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        return _Renderer(width, height, file or io.StringIO(), metadata=metadata)  # type: ignore[no-untyped-call]


def svg(figure: Figure) -> str:
    figure.set_dpi(POINTS_PER_INCH)
    renderer = _Canvas(figure).get_renderer(text := io.StringIO())
    figure.draw(renderer)
    renderer.finalize()
    return text.getvalue()


def printable(text: str) -> str:
    """XML cannot hold control characters, and older matplotlibs leave out a label that starts with _."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    return f" {text}" if text.startswith("_") else text
