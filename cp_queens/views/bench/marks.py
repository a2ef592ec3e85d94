"""Plots of runs that may have no answer. Each function returns what it adds to the legend."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import offset_copy

from cp_queens.questions.bench.records import Record, grouped
from cp_queens.questions.bench.summary import Cell
from cp_queens.views.bench import style
from cp_queens.views.bench.style import GREY, line_style
from cp_queens.views.bench.table import by
from cp_queens.views.durations import duration

Legend = dict[str, dict[str, Any]]
"""Each label with the style of its line."""

HOLLOW: dict[str, Any] = {"markerfacecolor": "white", "markersize": 6.5, "linestyle": "none"}
CROSS: dict[str, Any] = {"marker": "x", "markersize": 6, "linestyle": "none"}


def plot_times(axes: Axes, series: Sequence[dict[Any, Cell]], key: str = "seconds", bars: bool = True) -> Legend:
    """Median times. A point without one is never part of a line: it gets a mark of its own, at the time limit."""
    marks: Legend = {}
    for place, cells in enumerate(series):
        medians = {x: cell.median(key) or 0 for x, cell in cells.items()}
        axes.plot(list(medians), [y if y < math.inf else math.nan for y in medians.values()], **line_style(place))
        colour, previous = line_style(place)["color"], None
        for x, cell in cells.items():
            limit = max(run["time_limit"] for run in cell.runs)
            also_failed = [i for i, each in enumerate(series) if x in each and _failed(each[x])]
            shift = sum(i < place for i in also_failed) - (len(also_failed) - 1) / 2
            if medians[x] < math.inf and bars:
                samples = cell.samples(key)
                axes.plot([x, x], [samples[0], min(samples[-1], limit)], color=colour, linewidth=0.8)
            elif _failed(cell) and cell.failure == "timeout":
                _mark(axes, x, limit, shift, **line_style(place) | HOLLOW, gid=f"timeout-{len(axes.lines)}")
                if previous is not None:
                    axes.plot([previous, x], [medians[previous], limit], color=colour, linestyle=":", linewidth=1)
                marks["timed out"] = {"color": GREY, "marker": "o", **HOLLOW}
            elif _failed(cell):
                _mark(axes, x, limit, shift, color=colour, **CROSS)
                marks["failed"] = {"color": GREY, **CROSS}
            previous = x if medians[x] < math.inf else None
    marks |= plot_limit(axes, [run for cells in series for cell in cells.values() for run in cell.runs])
    style.log_scale(axes.yaxis, seconds=True)
    axes.set_ylabel("time")
    return marks


def _failed(cell: Cell) -> bool:
    return cell.median() == math.inf and cell.failure not in ("skipped", "refused")


def _mark(axes: Axes, x: Any, y: float, shift: float, **marker: Any) -> None:
    """Marks that share a point stand side by side: `shift` is in widths of a mark."""
    (mark,) = axes.plot([x], [y], zorder=3, clip_on=False, **marker)
    mark.set_transform(offset_copy(axes.transData, axes.get_figure(), x=6 * shift, units="points"))  # type: ignore[arg-type]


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
        key |= {f"share of {model}" + f", N = {n}" * bool(n): line} if len(groups) > 1 else {}
        if least != most:
            axes.fill_between(list(least), list(least.values()), list(most.values()), color="#d0d0d0", linewidth=0)
            key["undecided"] = {"color": "#d0d0d0", "linewidth": 6}
    axes.set_ylim(-0.04, 1.04)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return key
