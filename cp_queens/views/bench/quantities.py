"""The figures that show where the time goes, and how large the translations are."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.axes import Axes

from cp_queens.harness.bench.records import Record, grouped
from cp_queens.harness.bench.summary import Cell
from cp_queens.views.bench import style
from cp_queens.views.bench.marks import Legend
from cp_queens.views.bench.names import configurations, series, title, varies
from cp_queens.views.bench.style import Captioned, line_style
from cp_queens.views.bench.table import by
from cp_queens.views.durations import duration


def translation_against_search(records: Sequence[Record]) -> Captioned:
    records, which = one_series(records, _x_key(records))
    if not Cell(records).finished:
        return None
    figure, (translation, search) = style.panels(2, 2.9)
    key = _plot_quantity(translation, records, lambda cell: cell.median("translation_seconds"), seconds=True)
    key |= _plot_quantity(search, records, lambda cell: cell.median("search_seconds"), seconds=True)
    if not key:
        return None
    bounds = [bound for axes in (translation, search) if axes.has_data() for bound in axes.get_ylim()]
    for axes, name in ((translation, "median translation time"), (search, "median search time")):
        axes.set(title=name, ylim=(min(bounds), max(bounds)))
        if search.lines:
            style.log_scale(axes.yaxis, seconds=True)
    style.legend(figure, key)
    style.heading(figure, title(records))
    return figure, f"Translation against search, on the same scale: the medians, where most runs finished.{which}"


def encoding_sizes(records: Sequence[Record]) -> Captioned:
    records, which = one_series(records, _x_key(records))
    if not any(record["variables"] for record in records):
        return None
    figure, (variables, clauses) = style.panels(2, 2.7)
    key = _plot_quantity(variables, records, lambda cell: cell.typical("variables"))
    key |= _plot_quantity(clauses, records, lambda cell: cell.typical("clauses") or cell.typical("constraints"))
    median = "median " if varies(records, "seed") else ""
    variables.set_title(f"{median}variables")
    has_constraints = any(record["constraints"] for record in records)
    clauses.set_title(f"{median}clauses or constraints" if has_constraints else f"{median}clauses")
    style.heading(figure, title(records))
    style.legend(figure, key)
    return figure, (
        "The size of what each solver is given: clauses for SAT, and constraints for the others, before any presolve. "
        f"Configurations that share an encoding coincide.{which}"
    )


def one_series(records: Sequence[Record], along: str) -> tuple[Sequence[Record], str]:
    """A bar or a point never mixes files or parameters. The runs to draw, and a sentence that says which they are."""
    if len(choices := series(records, along)) == 1:
        return records, ""

    def merit(runs: Sequence[Record]) -> tuple[int, float]:
        times = [Cell(each).seconds for each in grouped(runs, "model", "solver", along).values()]
        answered = [time for time in times if time < math.inf]
        return len(answered), sum(answered)

    chosen = max(choices, key=merit)
    return chosen, f" {title(chosen)} is shown: of the instances with the most answers, it is the slowest."


def _plot_quantity(
    axes: Axes, records: Sequence[Record], measure: Callable[[Cell], float | None], seconds: bool = False
) -> Legend:
    """One quantity of each configuration: a line along the grid, or a bar if the grid has a single point."""
    key: Legend = {}
    along, xs = _x_key(records), list[Any]()
    for place, (label, runs) in enumerate(configurations(plottable(records)).items()):
        cells = by(runs, along)
        points = {x: y for x, cell in cells.items() if 0 < (y := measure(cell) or 0) < math.inf}
        if points and varies(records, along):
            axes.plot(list(cells), [points.get(x, math.nan) for x in cells], **line_style(place))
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
        axes.set_xlabel("")
    return key


def _x_key(records: Sequence[Record]) -> str:
    """The key that runs along the x axis: the size, unless there is only one and a parameter is swept."""
    return "value" if records[0]["parameter"] and not varies(records, "n") else "n"


def plottable(records: Sequence[Record]) -> Sequence[Record]:
    """Swept values are sorted if they are all numbers. Otherwise they are shown as text."""
    if all(type(record["value"]) in (int, float) for record in records):
        return sorted(records, key=lambda record: (record["n"], record["value"]))
    return [record | {"value": str(record["value"])} for record in records]
