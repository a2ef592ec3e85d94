"""The report's figures. Each function gives a figure and its caption, or None if it does not apply to these runs."""

import math
import threading
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
from matplotlib.ticker import MaxNLocator

from cp_queens.harness.bench.agreement import judged
from cp_queens.harness.bench.quality import needs_quality
from cp_queens.harness.bench.records import Record, grouped
from cp_queens.harness.bench.summary import FITTED_SIZES, Cell, virtual_best
from cp_queens.views.bench import style
from cp_queens.views.bench.marks import Legend, plot_limit, plot_shares, plot_times
from cp_queens.views.bench.names import configurations, is_mixed, title, varies
from cp_queens.views.bench.objective import objective_against_time
from cp_queens.views.bench.quality_figures import primal_gap_against_time, quality_of_each
from cp_queens.views.bench.quantities import encoding_sizes, one_series, plottable, translation_against_search
from cp_queens.views.bench.style import Captioned, line_style
from cp_queens.views.bench.table import VIRTUAL_BEST, by, growth_text
from cp_queens.views.bench.winners import winners

BEST_LINE: dict[str, Any] = {"color": "#bbbbbb", "linewidth": 4}


def time_against_size(records: Sequence[Record]) -> Captioned:
    which = ""
    if len(grouped(records, "n", "board", "params")) > len(grouped(records, "n")):
        records, which = one_series(records, "n")
    if not _timed(records) or (
        not varies(records, "n") and (which or varies(records, "seed") or records[0]["parameter"])
    ):
        return None
    if not records[0]["n"]:
        return _time_of_each(records)
    figure, (axes,) = style.panels(1, 3.7)
    series = configurations(records)
    marks = plot_times(axes, [by(runs, "n") for runs in series.values()])
    style.size_axis(axes, [record["n"] for record in records])
    fitted = {label: growth_text(runs, records) or _absence(runs) for label, runs in series.items()}
    style.legend(
        figure, _legend_entries([f"{label} ({fit})" if fit else label for label, fit in fitted.items()]) | marks
    )
    caption = "Median time against N, on a log scale. Bars reach from the fastest run to the slowest."
    if any(growth_text(runs, records) for runs in series.values()):
        caption += (
            f" Growth factors are fitted to the {FITTED_SIZES} largest sizes that finished, "
            "and are too low where fixed costs still dominate."
        )
    style.heading(figure, title(records))
    return figure, caption + which


def _time_of_each(records: Sequence[Record]) -> Captioned:
    """Without N, the configurations stand side by side."""
    figure, (axes,) = style.panels(1, 3.4)
    series = configurations(records)
    marks = plot_times(axes, [{place: Cell(runs)} for place, runs in enumerate(series.values())])
    axes.set(xticks=[], xlim=(-1, len(series)))
    labels = [f"{label} ({why})" if (why := _absence(runs)) else label for label, runs in series.items()]
    style.legend(figure, _legend_entries(labels) | marks)
    style.heading(figure, title(records))
    return figure, "Median time of each configuration, on a log scale. Bars reach from the fastest run to the slowest."


def sweep(records: Sequence[Record]) -> Captioned:
    if (parameter := records[0]["parameter"]) is None or not _timed(records):
        return None
    records = plottable(records)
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
    for axes, name in ((share, "satisfiable share"), (time, "median search time"), (effort, "median nodes")):
        axes.set(xlabel=parameter, ylabel=None, title=name)
        if not isinstance(records[0]["value"], str):
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=all(isinstance(r["value"], int) for r in records)))
    style.legend(figure, _legend_entries(list(series)) | marks)
    style.heading(figure, title(records))
    return figure, (
        f"The share of instances that have a solution, and the median effort to decide one, against {parameter}. "
        "Nodes are each solver's own count of its decisions; a median of 0 is left out."
    )


def cactus(records: Sequence[Record]) -> Captioned:
    if not (_has_several_boards(records) or is_mixed(records)) or not _timed(records):
        return None
    figure, (axes,) = style.panels(1, 3.4)
    labels, most = [], 0
    marks: Legend = {}
    for place, (label, runs) in enumerate(configurations(records).items()):
        everything = Cell(runs).instances
        times = sorted(time for each in everything if (time := each.median() or 0) < math.inf)
        axes.plot(range(1, len(times) + 1), times, markevery=max(1, len(everything) // 20), **line_style(place))
        labels.append(f"{label} ({_absence(runs) or f'{len(times)} of {len(everything)}'})")
        most = max(most, len(everything))
    if varies(records, "solver") and len(labels) == len(by(records, "solver")):
        times = sorted(each.seconds for each in virtual_best(records).instances if each.seconds < math.inf)
        axes.plot(range(1, len(times) + 1), times, zorder=1, **BEST_LINE)
        marks[f"{VIRTUAL_BEST} ({len(times)} of {most})"] = BEST_LINE
    marks |= plot_limit(axes, records)
    style.log_scale(axes.yaxis, seconds=True)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="instances answered", ylabel="median time for each", xlim=(0, most * 1.02))
    style.legend(figure, _legend_entries(labels) | marks)
    style.heading(figure, title(records))
    return figure, (
        "Cactus plot: each configuration's instances, from its fastest to its slowest. Lower and further right is "
        "better. A line that ends early left the other instances without an answer."
    )


FIGURES: dict[str, Callable[[Sequence[Record]], Captioned]] = {
    "sweep": sweep,
    "time": time_against_size,
    "winners": winners,
    "cactus": cactus,
    "quality": quality_of_each,
    "primal": primal_gap_against_time,
    "objective": objective_against_time,
    "translation": translation_against_search,
    "encoding": encoding_sizes,
}
OF_ONE_PROBLEM = ("sweep", "time", "translation", "encoding")
"""These figures take medians over a size, which mean nothing if the instances are different problems."""
OF_FINISHED_RUNS = ("sweep", "time", "winners", "cactus")
"""These figures are empty if no run has finished. Those of the quality then take their place."""

_settings_lock = threading.Lock()
"""All threads share Matplotlib's settings. Two that changed them at once would not put the user's settings back."""


def draw_figures(records: Sequence[Record]) -> dict[str, tuple[str, str]]:
    """Each figure's SVG and caption, by name."""
    figures, records = {}, judged(records)
    # A model without N has no place on an axis of sizes.
    along_sizes = records if all(run["n"] for run in records) else [run | {"n": 0} for run in records]
    has_only_quality = not Cell(records).finished and needs_quality(records)
    for name, draw in FIGURES.items():
        if (name in OF_ONE_PROBLEM and is_mixed(records)) or (name in OF_FINISHED_RUNS and has_only_quality):
            continue
        with _settings_lock, matplotlib.style.context(["default", style.SETTINGS | {"svg.hashsalt": name}]):
            if drawn := draw(along_sizes if name in OF_ONE_PROBLEM else records):
                figures[name] = style.svg(drawn[0]), drawn[1]
    return figures


def _absence(runs: Sequence[Record]) -> str | None:
    """Why a configuration has no line and no mark at all."""
    return Cell(runs).failure if all(run["status"] in ("refused", "not installed") for run in runs) else None


def _has_several_boards(records: Sequence[Record]) -> bool:
    return varies(records, "board") or varies(records, "seed")


def _timed(records: Sequence[Record]) -> bool:
    return any(record["status"] in ("finished", "timeout") for record in records)


def _legend_entries(labels: Sequence[str]) -> Legend:
    return {label: line_style(place) for place, label in enumerate(labels)}
