"""The overview as a figure: the darker a cell, the closer its solver is to the fastest on that instance."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from cp_queens.harness.bench.records import Record
from cp_queens.modelling.notation import shorten
from cp_queens.views.bench import names, style
from cp_queens.views.bench.overview import SHORTCUT, Entry, Overview, heading_lines

MAX_ROWS, MAX_COLUMNS = 60, 24
FASTEST, NO_ANSWER, WRONG = "#08519c", "#ffffff", "#f6c3c3"
SHADES = {2: "#6baed6", 10: "#a8cfe6", 100: "#cde1f2", math.inf: "#e9f1fa"}
"""The colour of a cell that is up to this many times slower than the fastest."""
CELL, ROW, LINE, LETTER = 0.57, 0.25, 0.115, 0.056
"""Inches: the width and the height of a cell, the height of a line of text, and the width of a letter."""


def winners(records: Sequence[Record]) -> style.Captioned:
    if not names.varies(records, "solver"):
        return None
    overview = Overview.of(records)
    if len(overview.rows) > MAX_ROWS or len(overview.headings) > MAX_COLUMNS:
        return None
    rows = [(style.printable(shorten(name, 60)), entries) for name, entries in [*overview.rows, *overview.totals]]
    margin = 0.15 + LETTER * max(len(name) for name, _ in rows)
    width = max(CELL, (style.WIDTH - margin) / max(len(overview.headings), 5))
    headings = [heading_lines(style.printable(each), int(width / LETTER)) for each in overview.headings]
    top, bottom = 0.08 + LINE * max(map(len, headings)), ROW * len(rows) + 0.1
    figure = Figure(figsize=(max(style.WIDTH, margin + width * len(headings)), top + bottom), layout="constrained")
    axes = figure.add_subplot(xlim=(-margin, width * len(headings)), ylim=(bottom, -top))
    axes.set_axis_off()
    for column, lines in enumerate(headings):
        size = min(6.8, 6.8 * width / (LETTER * max(1, *map(len, lines))))
        _write(axes, (column + 0.5) * width, -top, "\n".join(lines), va="top", size=size)
    for place, (name, entries) in enumerate(rows):
        is_total = place >= len(overview.rows)
        y = place * ROW + (0.08 if is_total else 0)
        _write(axes, -0.06, y + ROW / 2, name, ha="right")
        for column, entry in enumerate(entries):
            _cell(axes, (column * width, y), width, entry, is_plain=is_total or column == len(entries) - 1)
    axes.axhline(len(overview.rows) * ROW + 0.05, color="black", linewidth=0.6)
    key = {"fastest": FASTEST, **{_shade_name(most): colour for most, colour in SHADES.items()}, "no answer": NO_ANSWER}
    key |= {"wrong or disputed": WRONG} if any(entry.is_wrong for _, row in rows for entry in row) else {}
    square = {"marker": "s", "markersize": 9, "linestyle": "none", "markeredgecolor": "#cccccc"}
    shortcut = {f"{SHORTCUT} used a shortcut": {"linestyle": "none"}} if overview.shortcuts else {}
    style.legend(figure, {name: {"color": colour, **square} for name, colour in key.items()} | shortcut)
    style.heading(figure, f"{names.title(records)}: median times")
    return figure, f"Who wins where. {overview.caption}"


def _shade_name(most: float) -> str:
    return f"up to {most:g}× as long" if most < math.inf else "longer"


def _cell(axes: Axes, corner: tuple[float, float], width: float, entry: Entry, is_plain: bool) -> None:
    if not is_plain:
        axes.add_patch(Rectangle(corner, width, ROW, facecolor=_colour(entry), edgecolor="#dddddd", linewidth=0.5))
    ink = "white" if entry.is_winner else "black" if entry.slowdown or is_plain or entry.is_wrong else style.GREY
    text = f"{entry.text}\n{entry.below}" if entry.below else entry.text
    if len(text) > width / LETTER and not entry.below and not entry.slowdown:
        text = "\n".join(text.rsplit(" ", 1))
    size = min(6 if "\n" in text else 6.8, 108 * width / max(1, *map(len, text.split("\n"))))
    weight = "bold" if entry.is_winner else "normal"
    _write(axes, corner[0] + width / 2, corner[1] + ROW / 2, text, color=ink, weight=weight, size=size)


def _colour(entry: Entry) -> str:
    if entry.slowdown is None:
        return WRONG if entry.is_wrong else NO_ANSWER
    return FASTEST if entry.is_winner else next(colour for most, colour in SHADES.items() if entry.slowdown <= most)


def _write(axes: Axes, x: float, y: float, text: str, **look: Any) -> None:
    usual: dict[str, Any] = {"ha": "center", "va": "center", "size": 6.8, "linespacing": 1.05, "in_layout": False}
    axes.text(x, y, text, **usual | look)
