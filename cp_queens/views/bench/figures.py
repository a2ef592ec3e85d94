"""The report's figures. Each function gives a figure and its caption, or None if it does not apply to these runs."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cp_queens.questions.bench.records import Record
from cp_queens.questions.bench.summary import FITTED_SIZES, Cell
from cp_queens.views.bench import style
from cp_queens.views.bench.marks import Legend, plot_limit, plot_shares, plot_times
from cp_queens.views.bench.style import line_style
from cp_queens.views.bench.table import by, configurations, growth_text, varies
from cp_queens.views.durations import duration

Captioned = tuple[Figure, str] | None


def time_against_size(records: Sequence[Record]) -> Captioned:
    if not _timed(records) or (not varies(records, "n") and (_has_several_boards(records) or records[0]["parameter"])):
        return None
    if not records[0]["n"]:
        return _time_of_each(records)
    figure, (axes,) = style.panels(1, 3.7)
    series = configurations(records)
    marks = plot_times(axes, [by(runs, "n") for runs in series.values()])
    style.size_axis(axes, [record["n"] for record in records])
    fitted = {label: growth_text(runs, records) for label, runs in series.items()}
    style.legend(
        figure, _legend_entries([f"{label} ({fit})" if fit else label for label, fit in fitted.items()]) | marks
    )
    caption = "Median time against N, on a log scale. Bars reach from the fastest run to the slowest."
    if any(fitted.values()):
        caption += (
            f" Growth factors are fitted to the {FITTED_SIZES} largest sizes that finished, "
            "and are too low where fixed costs still dominate."
        )
    return figure, caption


def _time_of_each(records: Sequence[Record]) -> Captioned:
    """Without N, the configurations stand side by side."""
    figure, (axes,) = style.panels(1, 3.4)
    series = configurations(records)
    marks = plot_times(axes, [{place: Cell(runs)} for place, runs in enumerate(series.values())])
    axes.set(xticks=[], xlim=(-1, len(series)))
    style.legend(figure, _legend_entries(list(series)) | marks)
    return figure, "Median time of each configuration, on a log scale. Bars reach from the fastest run to the slowest."


def sweep(records: Sequence[Record]) -> Captioned:
    if (parameter := records[0]["parameter"]) is None or not _timed(records):
        return None
    records = _plottable(records)
    series = {
        f"{label}, N = {n}" if varies(records, "n") else label: by(cell.runs, "value")
        for label, runs in configurations(records).items()
        for n, cell in by(runs, "n").items()
    }
    figure, (share, time, effort) = style.panels(3, 2.9)
    marks = plot_shares(share, records) | plot_times(time, list(series.values()), "search_seconds", bars=False)
    for place, cells in enumerate(series.values()):
        nodes = [cell.median("nodes") for cell in cells.values()]
        effort.plot(
            list(cells), [value if value and value < math.inf else math.nan for value in nodes], **line_style(place)
        )
    if any(0 < (cell.median("nodes") or 0) < math.inf for cells in series.values() for cell in cells.values()):
        style.log_scale(effort.yaxis)
    for axes, title in ((share, "satisfiable share"), (time, "median search time"), (effort, "median nodes")):
        axes.set(xlabel=parameter, ylabel=None, title=title)
        if not isinstance(records[0]["value"], str):
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=all(isinstance(r["value"], int) for r in records)))
    style.legend(figure, _legend_entries(list(series)) | marks)
    return figure, (
        f"The share of instances that have a solution, and the median effort to decide one, against {parameter}. "
        "Nodes are each solver's own count of its decisions; a median of 0 is left out."
    )


def cactus(records: Sequence[Record]) -> Captioned:
    if not _has_several_boards(records) or not _timed(records):
        return None
    figure, (axes,) = style.panels(1, 3.4)
    labels, most = [], 0
    for place, (label, runs) in enumerate(configurations(records).items()):
        everything = Cell(runs).instances
        times = sorted(time for each in everything if (time := each.median() or 0) < math.inf)
        axes.plot(range(1, len(times) + 1), times, markevery=max(1, len(everything) // 20), **line_style(place))
        labels.append(f"{label} ({len(times)} of {len(everything)})")
        most = max(most, len(everything))
    marks = plot_limit(axes, records)
    style.log_scale(axes.yaxis, seconds=True)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="instances answered", ylabel="time for each", xlim=(0, most * 1.02))
    style.legend(figure, _legend_entries(labels) | marks)
    return figure, (
        "Cactus plot: each configuration's instances, from its fastest to its slowest. Lower and further right is "
        "better. A line that ends early left the other instances without an answer."
    )


def translation_against_search(records: Sequence[Record]) -> Captioned:
    if not Cell(records).finished:
        return None
    figure, (translation, search) = style.panels(2, 2.9)
    key = _plot_quantity(translation, records, lambda cell: cell.median("translation_seconds"), seconds=True)
    key |= _plot_quantity(search, records, lambda cell: cell.median("search_seconds"), seconds=True)
    if not key:
        return None
    bounds = [bound for axes in (translation, search) if axes.has_data() for bound in axes.get_ylim()]
    for axes, title in ((translation, "translation"), (search, "search")):
        axes.set(title=title, ylim=(min(bounds), max(bounds)))
        if search.lines:
            style.log_scale(axes.yaxis, seconds=True)
    style.legend(figure, key)
    return figure, "Translation against search, on the same scale: the medians, where most runs finished."


def encoding_sizes(records: Sequence[Record]) -> Captioned:
    if not any(record["variables"] for record in records):
        return None
    figure, (variables, clauses) = style.panels(2, 2.7)
    key = _plot_quantity(variables, records, lambda cell: cell.typical("variables"))
    key |= _plot_quantity(clauses, records, lambda cell: cell.typical("clauses") or cell.typical("constraints"))
    variables.set_title("variables")
    clauses.set_title("clauses or constraints" if any(record["constraints"] for record in records) else "clauses")
    style.legend(figure, key)
    return figure, (
        "The size of what each solver is given: clauses for SAT, and constraints for CP-SAT, before its presolve. "
        "Configurations that share an encoding coincide."
    )


FIGURES: dict[str, Callable[[Sequence[Record]], Captioned]] = {
    "sweep": sweep,
    "time": time_against_size,
    "cactus": cactus,
    "translation": translation_against_search,
    "encoding": encoding_sizes,
}


def draw_figures(records: Sequence[Record]) -> dict[str, tuple[str, str]]:
    """Each figure's SVG and caption, by name."""
    figures = {}
    if not all(record["n"] for record in records):  # a model without N has no place on an axis of sizes
        records = [record | {"n": 0} for record in records]
    for name, draw in FIGURES.items():
        with matplotlib.style.context(["default", style.SETTINGS | {"svg.hashsalt": name}]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # text stays text, and the viewer's fonts draw it
            if drawn := draw(records):
                figures[name] = style.svg(drawn[0]), drawn[1]
    return figures


def _plot_quantity(
    axes: Axes, records: Sequence[Record], measure: Callable[[Cell], float | None], seconds: bool = False
) -> Legend:
    """One quantity of each configuration: a line along the grid, or a bar if the grid has a single point."""
    key: Legend = {}
    along, xs = _x_key(records), list[Any]()
    for place, (label, runs) in enumerate(configurations(_plottable(records)).items()):
        points = {x: y for x, cell in by(runs, along).items() if 0 < (y := measure(cell) or 0) < math.inf}
        if points and varies(records, along):
            axes.plot(list(points), list(points.values()), **line_style(place))
        elif points:
            bar = axes.bar(len(axes.patches), list(points.values()), 0.7, color=line_style(place)["color"])
            axes.bar_label(bar, fmt=duration if seconds else "{:,.0f}", size=7.5)
        key |= {label: line_style(place)} if points else {}
        xs += points
    axes.set_xlabel(records[0]["parameter"])
    if axes.lines:
        style.log_scale(axes.yaxis, seconds)
        if along == "n":
            style.size_axis(axes, xs, most=10)
    else:
        axes.set(xticks=[], yticks=[], xlim=(-1, len(axes.patches)), ymargin=0.1)
        axes.set_xlabel("" if varies(records, along) or not records[0]["n"] else f"N = {records[0]['n']:,}")
    return key


def _x_key(records: Sequence[Record]) -> str:
    """The key that runs along the x axis: the size, unless there is only one and a parameter is swept."""
    return "value" if records[0]["parameter"] and not varies(records, "n") else "n"


def _plottable(records: Sequence[Record]) -> Sequence[Record]:
    """Swept values are sorted if they are all numbers. Otherwise they are shown as text."""
    if all(type(record["value"]) in (int, float) for record in records):
        return sorted(records, key=lambda record: (record["n"], record["value"]))
    return [record | {"value": str(record["value"])} for record in records]


def _has_several_boards(records: Sequence[Record]) -> bool:
    return varies(records, "board") or varies(records, "seed")


def _timed(records: Sequence[Record]) -> bool:
    return any(record["status"] in ("finished", "timeout") for record in records)


def _legend_entries(labels: Sequence[str]) -> Legend:
    return {label: line_style(place) for place, label in enumerate(labels)}
