"""The objective against time: how quickly each solver finds good solutions, whether or not it proves the best."""

import statistics
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from cp_queens.harness.bench.agreement import cost
from cp_queens.harness.bench.records import INSTANCE, Record, grouped
from cp_queens.harness.bench.summary import Cell
from cp_queens.views.bench import names, style
from cp_queens.views.bench.marks import HOLLOW, Legend
from cp_queens.views.bench.style import GREY, line_style
from cp_queens.views.bench.table import by

MAX_PANELS = 18
THIN: dict[str, Any] = {"marker": "", "linewidth": 1.1}
BOUND: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 0.9}


def objective_against_time(records: Sequence[Record]) -> style.Captioned:
    instances = [runs for runs in grouped(records, *INSTANCE).values() if _curves(runs)]
    if not instances:
        return None
    hardest = sorted(instances, key=lambda runs: len(Cell(runs).finished) - len(runs))[:MAX_PANELS]
    shown = [runs for runs in instances if any(runs is each for each in hardest)]
    places = {solver: place for place, solver in enumerate(by(records, "solver"))}
    figure, panels = style.panel_grid(len(shown))
    marks: Legend = {}
    naming = names.RowNames(records)
    for axes, runs in zip(panels, shown):
        marks |= _plot(axes, runs, places)
        name = naming.text(runs[0]) + ("" if runs[0]["seed"] is None else f", seed {runs[0]['seed']}")
        axes.set_title(textwrap.fill(style.printable(name), 28 if len(shown) > 1 else 90), size=8)
    span = [time for axes in panels for time in axes.get_xlim()]
    for axes in panels:
        axes.set_xlim(min(span), max(span))
        style.log_scale(axes.xaxis, seconds=True, ticks=4 if len(panels) > 2 else 6)
    drawn = {run["solver"] for runs in shown for run in _curves(runs)}
    style.legend(figure, {solver: line_style(place) for solver, place in places.items() if solver in drawn} | marks)
    style.heading(figure, f"{names.title(records)}: the best run of each solver")
    caption = (
        "The best objective so far against time, in the best run of each solver. A line starts at the first "
        "solution, and ends in a filled mark where the solver proved the optimum. Early solutions that are far "
        "worse than the rest are off the scale. The bound is the best that any run proved."
    )
    left_out = len(instances) - len(shown)
    if left_out:
        caption += f" The {left_out} instances with the fewest unanswered runs are left out."
    return figure, caption


def _trusted(runs: Sequence[Record]) -> list[Cell]:
    return [cell for cell in by(runs, "solver").values() if not cell.is_doubted]


def _curves(runs: Sequence[Record]) -> list[Record]:
    return [
        cell.best_run for cell in _trusted(runs) if cell.best_run["history"] and isinstance(cell.best_run["best"], int)
    ]


def _plot(axes: Axes, every_run: Sequence[Record], places: dict[str, int]) -> Legend:
    marks: Legend = {}
    runs = _curves(every_run)
    maximizing = runs[0]["maximizing"]
    for run in runs:
        look, (times, values) = line_style(places[run["solver"]]), zip(*run["history"])
        end = {"finished": run["seconds"], "timeout": run["time_limit"]}.get(run["status"], times[-1])
        axes.step([*times, end], [*values, values[-1]], where="post", **look | THIN)
        is_proved = run["status"] == "finished"
        axes.plot([end], [values[-1]], zorder=3, clip_on=False, **look | ({} if is_proved else HOLLOW))
        marks |= {} if is_proved else {"not proved": {"color": GREY, "marker": "o", **HOLLOW}}
    costs = [cost(run["best"], maximizing) for run in runs]
    best, worst = min(costs), max(*costs, statistics.median_low(cost(run["history"][0][1], maximizing) for run in runs))
    if bounds := [cost(cell.bound, maximizing) for cell in _trusted(every_run) if cell.bound is not None]:
        best = max(bounds)
        axes.axhline(cost(best, maximizing), zorder=1, **BOUND)
        marks["the best proved bound"] = BOUND
    margin = max(0.08 * (worst - best), 0.5)
    low, high = sorted((cost(best, maximizing), cost(worst, maximizing)))
    axes.set(ylim=(low - margin, high + margin), ylabel=f"objective ({'max' if maximizing else 'min'})")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.set_xscale("log")
    return marks
