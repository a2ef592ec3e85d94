"""The quality of solutions as figures: on each instance, and as time passes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from cp_queens.harness.bench.quality import Contest, Standing, contests, needs_quality, ranking
from cp_queens.harness.bench.records import Record
from cp_queens.modelling.notation import shorten
from cp_queens.views.bench import names, style
from cp_queens.views.bench.quality import FIRST, GAP, MEASURES, Measure, named_rows
from cp_queens.views.bench.style import line_style
from cp_queens.views.bench.table import by
from cp_queens.views.durations import duration

MAX_ROWS = 40
MARK: dict[str, Any] = {"linestyle": "none", "clip_on": False, "in_layout": False}
"""A mark at the edge of a plot is drawn whole."""
MOMENTS = 500
"""The points in time at which a curve is drawn."""
LINEAR_GAP = 0.1
"""An axis of gaps is linear up to here, and then logarithmic. So one poor solver does not squeeze the others."""


def quality_of_each(records: Sequence[Record]) -> style.Captioned:
    if not needs_quality(records):
        return None
    rows = named_rows(records)[:MAX_ROWS]
    solvers = list(by(records, "solver"))
    figure, panels = style.panels(len(MEASURES), 0.8 + len(rows) * max(0.3, 0.07 * len(solvers)))
    standings = [ranking(instances) for _, instances in rows]
    for axes, measure in zip(panels, MEASURES):
        _plot_measure(axes, measure, standings, solvers)
    panels[0].set_yticks(range(len(rows)), [style.printable(shorten(name, 30)) for name, _ in rows])
    style.legend(figure, {solver: line_style(place) | MARK for place, solver in enumerate(solvers)})
    style.heading(figure, f"{names.title(records)}: the quality of the solutions")
    caption = (
        "The gap at the end, the time to the first solution, and the primal integral: the medians of the repeats. "
        "Further left is better. A solver without a solution has a mark only for its primal integral."
    )
    if left_out := len(named_rows(records)) - len(rows):
        caption += f" The last {left_out} instances are only in the tables."
    return figure, caption


def _plot_measure(axes: Axes, measure: Measure, rows: Sequence[Sequence[Standing]], solvers: Sequence[str]) -> None:
    """Each solver has its own height within a row, so that equal values do not hide each other."""
    values = [0.0]
    for place, solver in enumerate(solvers):
        shift = 0.7 * ((place + 0.5) / len(solvers) - 0.5)
        own = {row + shift: measure.of(each) for row, line in enumerate(rows) for each in line if each.solver == solver}
        points = {height: value for height, value in own.items() if value is not None}
        axes.plot(list(points.values()), list(points), **line_style(place) | MARK)
        values += points.values()
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
    axes.set(title=measure.name, ylim=(len(rows) - 0.5, -0.5), yticks=[])
    axes.tick_params(axis="x", labelsize=7)
    if measure is GAP:
        _gap_axis(axes, min(values), max(values))
    elif measure is FIRST and max(values) > 0:
        _log_time_axis(axes, [value for value in values if value > 0])
    else:
        axes.set_xlim(left=0)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g} s"))


def _gap_axis(axes: Axes, least: float, most: float) -> None:
    if most > 5 * LINEAR_GAP:
        axes.set_xscale("symlog", linthresh=LINEAR_GAP)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_xlim(1.15 * least, max(1.15 * most, 0.01))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))


def _log_time_axis(axes: Axes, times: Sequence[float]) -> None:
    """From one power of ten to another, so that at least two ticks show."""
    axes.set_xlim(10 ** math.floor(math.log10(min(times))), 10 ** (math.floor(math.log10(max(times))) + 1))
    style.log_scale(axes.xaxis, seconds=True, ticks=4)


def primal_gap_against_time(records: Sequence[Record]) -> style.Captioned:
    if not needs_quality(records):
        return None
    instances = contests(records)
    places = {solver: place for place, solver in enumerate(by(records, "solver"))}
    times = np.linspace(0, max(each.time_limit for each in instances), MOMENTS)
    figure, (axes,) = style.panels(1, 3.2)
    key = {}
    for standing in ranking(instances):
        look = line_style(places[standing.solver])
        curves = [_curve(each, standing.solver, times) for each in instances if standing.solver in each.solvers]
        marks = (places[standing.solver] * 13 % 60, 60)  # lines that coincide have their marks at other places
        axes.step(times, np.mean(curves, axis=0), where="post", markevery=marks, clip_on=False, **look)
        key[f"{standing.solver} (primal integral {duration(standing.mean_primal_integral)})"] = look
    axes.set(xlim=(0, times[-1]), ylim=(0, 1), xlabel="seconds", ylabel="mean primal gap")
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{share:.0%}"))
    style.legend(figure, key)
    style.heading(figure, names.title(records))
    return figure, (
        "The primal gap against time: the mean over the instances, of the median of the repeats. It is 100% until the "
        "first solution. The area under a line shows the primal integral, so lower and further left is better."
    )


def _curve(contest: Contest, solver: str, times: NDArray[np.float64]) -> NDArray[np.float64]:
    """The median primal gap of a solver's repeats, at each of these times."""
    repeats = []
    for run in contest.solvers[solver].runs:
        starts, gaps = np.array(contest.primal_steps(run)).T
        repeats.append(gaps[np.searchsorted(starts, times, side="right") - 1])
    return np.asarray(np.median(repeats, axis=0))
