"""The rectangles of a `NoOverlap2D`, and a two-dimensional array as a grid."""

import math
from itertools import compress

from cp_queens.modelling.axes import label_text
from cp_queens.modelling.expressions import shown
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.variables import Declaration
from cp_queens.views.pictures.canvas import FONT, LINE, MARGIN, Canvas, labels_of, length, ticks

CELL = 22


def draw_rectangles(canvas: Canvas, solution: Solution, constraint: NoOverlap2D, name: str) -> None:
    terms = [x for x, *_ in constraint.rectangles(constraint.operands)]
    labels, about_labels = labels_of(terms)
    values = solution[[*constraint.operands]]
    present = compress(zip(labels, constraint.rectangles(values)), constraint.flags(values, 1))
    boxes = [(label, x, y, x + w, y + h) for label, (x, y, w, h) in present if w > 0 and h > 0]
    _, lefts, bottoms, rights, tops = zip(*boxes or [("", 0, 0, 1, 1)])
    left, bottom, right, top = min(lefts), min(bottoms), max(rights), max(tops)
    scale = min(max(62 * math.sqrt(len(boxes)), 420), 2400) / max(right - left, top - bottom)
    canvas.caption(name, "bold")
    x0, y0 = MARGIN + max(length(top), length(bottom)) + 6, canvas.bottom + 6 + scale * (top - bottom)
    for x in ticks(left, right, max(int(scale * (right - left) // (length(right) + 24)), 1)):
        canvas.text(x0 + scale * (x - left), y0 + LINE, x)
    for y in ticks(bottom, top, max(int(scale * (top - bottom) // 30), 1)):
        canvas.text(x0 - 6, y0 - scale * (y - bottom), y, "end")
    unlabelled = []
    for label, x, y, x_end, y_end in boxes:
        u, v, width, height = (
            x0 + scale * (x - left),
            y0 - scale * (y_end - bottom),
            scale * (x_end - x),
            scale * (y_end - y),
        )
        canvas.box(u, v, width, height, canvas.colour(label), f"{label}: at ({x}, {y}), {x_end - x} by {y_end - y}")
        u, v = u + width / 2, v + height / 2
        if length(label) <= width and height >= FONT - 1:
            canvas.text(u, v, label)
        elif length(label) <= height and width >= FONT - 1:
            canvas.text(u, v, label, transform=f"rotate(-90 {u:.1f} {v:.1f})")
        else:
            unlabelled.append(f"{label} at ({x}, {y})")
    canvas.bottom = y0 + 2 * LINE
    if about_labels:
        canvas.caption(about_labels)
    for first in range(0, len(unlabelled), 5):
        canvas.caption("Too small for a label: " + "; ".join(unlabelled[first : first + 5]))


def draw_grid(canvas: Canvas, solution: Solution, array: Declaration) -> None:
    (rows, columns), values = array.shape, solution.part(array.name)
    texts = {value: shorten(str(shown(value, array.labels)), 24) for value in sorted(set(values))}
    fills = {value: "#fff" if value == 0 else canvas.colour(text) for value, text in texts.items()}
    down, across = ([shorten(label_text(label), 40) for label in axis.labels] for axis in array.all_axes)
    width = max(CELL, *(length(text) + 6 for text in (*texts.values(), *across)))
    left = MARGIN + max(map(length, down)) + 6
    along = f"[{', '.join(axis.name for axis in array.axes)}]" if array.axes else ""
    canvas.caption(shorten(array.name + along, 60), "bold")
    for column in range(columns):
        canvas.text(left + width * (column + 0.5), canvas.bottom + 4, across[column], opacity=0.6)
    top = canvas.bottom + LINE
    for row in range(rows):
        canvas.text(left - 6, top + CELL * (row + 0.5), down[row], "end", opacity=0.6)
        for column, value in enumerate(values[row * columns : (row + 1) * columns]):
            x, y = left + width * column, top + CELL * row
            canvas.box(x, y, width, CELL, fills[value], array.variable(row * columns + column).name)
            canvas.text(x + width / 2, y + CELL / 2, texts[value])
    canvas.bottom = top + CELL * rows + LINE
