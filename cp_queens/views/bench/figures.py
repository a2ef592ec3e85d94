"""The report's figures. Each function gives a figure and its caption, or None if the runs do not call for it."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import offset_copy

from cp_queens.harness.bench.records import Record, grouped
from cp_queens.harness.bench.summary import FITTED_SIZES, Cell
from cp_queens.views.bench import style
from cp_queens.views.bench.style import GREY, look
from cp_queens.views.bench.table import by, configurations, duration, growth_text, varies

Drawn = tuple[Figure, str] | None
Key = dict[str, dict[str, Any]]
"""A legend: each label with the look of its line."""

HOLLOW: dict[str, Any] = {"markerfacecolor": "white", "markersize": 6.5, "linestyle": "none"}
CROSS: dict[str, Any] = {"marker": "x", "markersize": 6, "linestyle": "none"}


def time_against_size(records: Sequence[Record]) -> Drawn:
    if (not varies(records, "n") and records[0]["parameter"]) or not _timed(records):
        return None
    figure, (axes,) = style.panels(1, 3.7)
    series = configurations(records)
    marks = _times(axes, [by(runs, "n") for runs in series.values()])
    style.size_axis(axes, [record["n"] for record in records])
    fitted = {label: growth_text(runs, records) for label, runs in series.items()}
    style.legend(figure, _key([f"{label} ({fit})" if fit else label for label, fit in fitted.items()]) | marks)
    caption = "Median time against N, on a log scale. Bars reach from the fastest run to the slowest."
    if any(fitted.values()):
        caption += f" Growth factors are fitted to the largest sizes that finished, up to {FITTED_SIZES} of them."
    return figure, caption


def sweep(records: Sequence[Record]) -> Drawn:
    if (parameter := records[0]["parameter"]) is None or not _timed(records):
        return None
    if not all(isinstance(record["value"], int | float) for record in records):
        records = [record | {"value": str(record["value"])} for record in records]
    series = {
        f"{label}, N = {n}" if varies(records, "n") else label: by(cell.runs, "value")
        for label, runs in configurations(records).items()
        for n, cell in by(runs, "n").items()
    }
    figure, (share, time, effort) = style.panels(3, 2.9)
    marks = _shares(share, records) | _times(time, list(series.values()), bars=False)
    for place, cells in enumerate(series.values()):
        nodes = [cell.median("nodes") for cell in cells.values()]
        effort.plot(list(cells), [value if value and value < math.inf else math.nan for value in nodes], **look(place))
    if any(0 < (cell.median("nodes") or 0) < math.inf for cells in series.values() for cell in cells.values()):
        style.log_scale(effort.yaxis)
    for axes, title in ((share, "satisfiable share"), (time, "median time"), (effort, "median nodes")):
        axes.set(xlabel=parameter, ylabel=None, title=title)
        if not isinstance(records[0]["value"], str):
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=all(isinstance(r["value"], int) for r in records)))
    style.legend(figure, _key(list(series)) | marks)
    return figure, (
        f"The share of instances that have a solution, and the median effort to decide one, against {parameter}. "
        "Nodes are each solver's own count of its decisions."
    )


def cactus(records: Sequence[Record]) -> Drawn:
    if not (varies(records, "board") or varies(records, "seed")) or not _timed(records):
        return None
    figure, (axes,) = style.panels(1, 3.4)
    labels, most = [], 0
    for place, (label, runs) in enumerate(configurations(records).items()):
        everything = Cell(runs).instances
        times = sorted(time for each in everything if (time := each.median() or 0) < math.inf)
        axes.plot(range(1, len(times) + 1), times, markevery=max(1, len(everything) // 20), **look(place))
        labels.append(f"{label} ({len(times)} of {len(everything)})")
        most = max(most, len(everything))
    marks = _limit(axes, records)
    style.log_scale(axes.yaxis, seconds=True)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="instances answered", ylabel="time for each", xlim=(0, most * 1.02))
    style.legend(figure, _key(labels) | marks)
    return figure, (
        "Cactus plot: each configuration's instances, from its fastest to its slowest. Lower and further right is "
        "better. A line that ends early left the other instances without an answer."
    )


def translation_against_search(records: Sequence[Record]) -> Drawn:
    trails = {}
    for place, (label, runs) in enumerate(configurations(records).items()):
        if sizes := {n: cell for n, cell in by(runs, "n").items() if cell.median() != math.inf}:
            trails[label] = place, sizes
    if not trails:
        return None
    figure, (axes,) = style.panels(1, 3.7)
    floor = 1e-5  # a user's solver may book no translation at all, and a log scale has no 0
    for place, sizes in trails.values():
        xs, ys = (
            [max(cell.median(key) or 0, floor) for cell in sizes.values()]
            for key in ("search_seconds", "translation_seconds")
        )
        axes.plot(xs, ys, **look(place))
        axes.annotate(
            f"{max(sizes):,}", (xs[-1], ys[-1]), (5, 3), textcoords="offset points", color=look(place)["color"], size=8
        )
    axes.margins(0.08)
    for axis in (axes.xaxis, axes.yaxis):
        style.log_scale(axis, seconds=True)
    axes.set(xlabel="search", ylabel="translation", xlim=axes.get_xlim(), ylim=axes.get_ylim())
    diagonal: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}
    axes.plot([1e-9, 1e9], [1e-9, 1e9], **diagonal)
    style.legend(figure, {label: look(place) for label, (place, _) in trails.items()} | {"equal times": diagonal})
    return figure, (
        "Translation against search: the medians at each size that finished, with the largest N marked. "
        "Above the dotted line, translating the model takes longer than solving it."
    )


def encoding_sizes(records: Sequence[Record]) -> Drawn:
    counters = [key for key in ("variables", "clauses", "constraints") if any(record[key] for record in records)]
    if not counters:
        return None
    figure, plots = style.panels(len(counters), 2.7)
    key: Key = {}
    for axes, counter in zip(plots, counters):
        for place, (label, runs) in enumerate(configurations(records).items()):
            if sizes := {n: value for n, cell in by(runs, "n").items() if (value := cell.typical(counter))}:
                key[label] = look(place)
                if varies(records, "n"):
                    axes.plot(list(sizes), list(sizes.values()), **look(place))
                else:
                    bar = axes.bar(len(axes.patches), list(sizes.values()), 0.7, color=look(place)["color"])
                    axes.bar_label(bar, fmt="{:,.0f}", size=7.5)
        axes.set_title(counter)
        if varies(records, "n"):
            style.log_scale(axes.yaxis)
            style.size_axis(axes, [record["n"] for record in records if record[counter]], most=7)
        else:
            axes.set(xticks=[], xlim=(-1, len(axes.patches)), xlabel=f"N = {records[0]['n']:,}")
    style.legend(figure, key)
    return figure, "The size of what each solver is given. Configurations that share an encoding coincide."


FIGURES: dict[str, Callable[[Sequence[Record]], Drawn]] = {
    "sweep": sweep,
    "time": time_against_size,
    "cactus": cactus,
    "translation": translation_against_search,
    "encoding": encoding_sizes,
}


def draw_figures(records: Sequence[Record]) -> dict[str, tuple[str, str]]:
    """Each figure's SVG and caption, by name."""
    figures = {}
    for name, draw in FIGURES.items():
        with matplotlib.style.context(["default", style.SETTINGS | {"svg.hashsalt": name}]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # text stays text, and the viewer's fonts draw it
            if drawn := draw(records):
                figures[name] = style.svg(drawn[0]), drawn[1]
    return figures


def _timed(records: Sequence[Record]) -> bool:
    return any(record["status"] in ("finished", "timeout") for record in records)


def _key(labels: Sequence[str]) -> Key:
    return {label: look(place) for place, label in enumerate(labels)}


def _times(axes: Axes, series: Sequence[dict[Any, Cell]], bars: bool = True) -> Key:
    """Median times. A point without one is never part of a line: it gets a mark of its own, at the time limit."""
    marks: Key = {}
    for place, cells in enumerate(series):
        medians = {x: cell.median() or 0 for x, cell in cells.items()}
        axes.plot(list(medians), [y if y < math.inf else math.nan for y in medians.values()], **look(place))
        colour, previous = look(place)["color"], None
        for x, cell in cells.items():
            limit = max(run["time_limit"] for run in cell.runs)
            rivals = [i for i, each in enumerate(series) if x in each and _failed(each[x])]
            shift = sum(i < place for i in rivals) - (len(rivals) - 1) / 2
            if medians[x] < math.inf and bars:
                samples = cell.samples("seconds")
                axes.plot([x, x], [samples[0], min(samples[-1], limit)], color=colour, linewidth=0.8)
            elif _failed(cell) and cell.failure == "timeout":
                _mark(axes, x, limit, shift, **look(place) | HOLLOW, gid=f"timeout-{len(axes.lines)}")
                if previous is not None:
                    axes.plot([previous, x], [medians[previous], limit], color=colour, linestyle=":", linewidth=1)
                marks["timed out"] = {"color": GREY, "marker": "o", **HOLLOW}
            elif _failed(cell):
                _mark(axes, x, limit, shift, color=colour, **CROSS)
                marks["failed"] = {"color": GREY, **CROSS}
            previous = x if medians[x] < math.inf else None
    marks |= _limit(axes, [run for cells in series for cell in cells.values() for run in cell.runs])
    style.log_scale(axes.yaxis, seconds=True)
    axes.set_ylabel("time")
    return marks


def _failed(cell: Cell) -> bool:
    return cell.median() == math.inf and cell.failure not in ("skipped", "refused")


def _mark(axes: Axes, x: Any, y: float, shift: float, **looks: Any) -> None:
    """Marks that share a point stand side by side: `shift` is in widths of a mark."""
    (mark,) = axes.plot([x], [y], zorder=3, clip_on=False, **looks)
    mark.set_transform(offset_copy(axes.transData, axes.get_figure(), x=6 * shift, units="points"))  # type: ignore[arg-type]


def _limit(axes: Axes, records: Sequence[Record]) -> Key:
    """The time limit, if any run reached it."""
    if not (limits := [record["time_limit"] for record in records if record["status"] == "timeout"]):
        return {}
    line: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 0.8}
    axes.axhline(max(limits), zorder=1, **line)
    return {f"time limit, {duration(max(limits), exact=True)}": line}


def _shares(axes: Axes, records: Sequence[Record]) -> Key:
    """An instance that no solver decided could go either way, so it widens the line into a band."""
    key: Key = {}
    groups = grouped(records, "model", "n")
    for place, ((model, n), runs) in enumerate(groups.items()):
        least, most = {}, {}
        for value, cell in by(runs, "value").items():
            verdicts = [{run["satisfiable"] for run in each.finished} for each in cell.instances]
            least[value] = sum(True in each for each in verdicts) / len(verdicts)
            most[value] = sum(each != {False} for each in verdicts) / len(verdicts)
        line: dict[str, Any] = {"color": "black", "marker": ".", "linestyle": style.DASHES[place % len(style.DASHES)]}
        axes.plot(list(least), list(least.values()), **line)
        key |= {f"share of {model}, N = {n}": line} if len(groups) > 1 else {}
        if least != most:
            axes.fill_between(list(least), list(least.values()), list(most.values()), color="#d0d0d0", linewidth=0)
            key["undecided"] = {"color": "#d0d0d0", "linewidth": 6}
    axes.set_ylim(-0.04, 1.04)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return key
