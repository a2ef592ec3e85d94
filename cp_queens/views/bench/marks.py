"""Plots of runs that may have no answer. Each function returns what it adds to the legend."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import Affine2D, offset_copy

from cp_queens.harness.bench.records import Record, grouped
from cp_queens.harness.bench.summary import Cell
from cp_queens.views.bench import style
from cp_queens.views.bench.style import GREY, line_style
from cp_queens.views.bench.table import by
from cp_queens.views.durations import duration

Legend = dict[str, dict[str, Any]]
"""Each label with the style of its line."""


def _letter(text: str) -> Path:
    """A character's outline, around its centre, to use as a marker."""
    outline = TextPath((0, 0), text)
    box = outline.get_extents()
    return Affine2D().translate(-(box.x0 + box.x1) / 2, -(box.y0 + box.y1) / 2).transform_path(outline)


HOLLOW: dict[str, Any] = {"markerfacecolor": "white", "markersize": 6.5, "linestyle": "none"}
FAILURES: dict[str, dict[str, Any]] = {
    status: {"marker": marker, "markersize": 7, "markeredgewidth": width, "linestyle": "none"}
    for status, marker, width in [
        ("crashed", "x", 1.3),
        ("out of memory", "+", 1.3),
        ("gave up", "1", 1.3),
        ("wrong", _letter("≠"), 0.4),
        ("disputed", _letter("?"), 0.4),
    ]
}


def plot_times(axes: Axes, series: Sequence[dict[Any, Cell]], key: str = "seconds", bars: bool = True) -> Legend:
    """Median times. A point without one is never part of a line.

    A time-out is marked at the time limit. Any other failure has no time, and is marked above the plot.
    """
    marks: Legend = {}
    for place, cells in enumerate(series):
        medians = {x: cell.median(key) or 0 for x, cell in cells.items()}
        axes.plot(list(medians), [y if y < math.inf else math.nan for y in medians.values()], **line_style(place))
        colour, previous = line_style(place)["color"], None
        for x, cell in cells.items():
            beside = [i for i, each in enumerate(series) if x in each and _level(each[x]) == _level(cell)]
            shift = beside.index(place) - (len(beside) - 1) / 2
            if medians[x] < math.inf and bars:
                times = [time for time in cell.samples(key) if time < math.inf]
                slowest = cell.limit if any(run["status"] == "timeout" for run in cell.runs) else times[-1]
                axes.plot([x, x], [times[0], slowest], color=colour, linewidth=0.8)
            elif _level(cell) == "limit":
                _mark(axes, x, cell.limit, shift, **line_style(place) | HOLLOW, gid=f"timeout-{len(axes.lines)}")
                if previous is not None:
                    axes.plot([previous, x], [medians[previous], cell.limit], color=colour, linestyle=":", linewidth=1)
                marks["timed out"] = {"color": GREY, "marker": "o", **HOLLOW}
            elif _level(cell) == "above":
                look = FAILURES[str(cell.failure)]
                _mark(axes, x, None, shift, color=colour, **look)
                marks[f"{cell.failure} (above the plot)"] = {"color": GREY, **look}
            previous = x if medians[x] < math.inf else None
    marks |= plot_limit(axes, [run for cells in series for cell in cells.values() for run in cell.runs])
    style.log_scale(axes.yaxis, seconds=True)
    axes.set_ylabel("median time")
    return marks


def _level(cell: Cell) -> str | None:
    """Where the mark of a cell without an answer goes, if it gets one."""
    if cell.seconds < math.inf:
        return None
    return "limit" if cell.failure == "timeout" else "above" if cell.failure in FAILURES else None


def _mark(axes: Axes, x: Any, y: float | None, shift: float, **marker: Any) -> None:
    """Marks that share a point stand side by side: `shift` is in widths of a mark. One without y moves no scale."""
    frame = axes.transData if y else axes.get_xaxis_transform()
    (mark,) = axes.plot([x], [y or 1], transform=frame, zorder=3, clip_on=False, **marker)
    mark.set_transform(offset_copy(frame, axes.get_figure(), x=6 * shift, y=0 if y else 5, units="points"))  # type: ignore[arg-type]
    if not y:
        axes.set_title(axes.get_title() or " ", pad=12)  # this makes room for it


def plot_limit(axes: Axes, records: Sequence[Record]) -> Legend:
    """The time limit, if any run reached it."""
    if not (limits := [record["time_limit"] for record in records if record["status"] == "timeout"]):
        return {}
    line: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 0.8}
    axes.axhline(max(limits), zorder=1, **line)
    return {f"time limit, {duration(max(limits), exact=True)}": line}


def plot_shares(axes: Axes, records: Sequence[Record]) -> Legend:
    """An instance that no solver decided may or may not have a solution, so the line widens into a band."""
    key: Legend = {}
    groups = grouped(records, "model", "n")
    for place, ((model, n), runs) in enumerate(groups.items()):
        least, most = {}, {}
        for value, cell in by(runs, "value").items():
            verdicts = [{run["satisfiable"] for run in each.finished} for each in cell.instances]
            least[value] = sum(True in each for each in verdicts) / len(verdicts)
            most[value] = sum(each != {False} for each in verdicts) / len(verdicts)
        line: dict[str, Any] = {"color": "black", "marker": ".", "linestyle": style.DASHES[place % len(style.DASHES)]}
        axes.plot(list(least), list(least.values()), **line)
        if len(groups) > 1:
            key[f"share of {model}, N = {n}" if n else f"share of {model}"] = line
        if least != most:
            axes.fill_between(list(least), list(least.values()), list(most.values()), color="#d0d0d0", linewidth=0)
            key["undecided"] = {"color": "#d0d0d0", "linewidth": 6}
    axes.set_ylim(-0.04, 1.04)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return key
