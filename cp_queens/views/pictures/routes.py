"""The cycles of a `Circuit` or of `Routes`, as arrows between nodes."""

import math
from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.expressions import Constant
from cp_queens.modelling.functions import Element
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.routes import Routes
from cp_queens.modelling.linear import linear
from cp_queens.modelling.solution import Solution
from cp_queens.views import svg
from cp_queens.views.pictures.canvas import FONT, MARGIN, Canvas, length

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#6a3d9a", "#56b4e9", "#8c564b", "#555555")
MAX_MAPPED = 1000


def draw_routes(canvas: Canvas, solution: Solution, constraint: Circuit | Routes, name: str) -> None:
    if isinstance(constraint, Routes):
        arcs = [solution[[*row]] for row in constraint.parts(constraint.operands)[0]]
        count, routes = len(arcs), [list(pairwise([0, *route, 0])) for route in Routes.routes(arcs)]
    else:
        successors = solution[[*constraint.operands]]
        cycle = [node for node, successor in enumerate(successors) if node != successor][:1]
        while cycle and successors[cycle[-1]] != cycle[0]:
            cycle.append(successors[cycle[-1]])
        count, routes = len(successors), [list(pairwise(cycle + cycle[:1]))]
    mapped = _map(_distances(solution, constraint, count)) if 2 < count <= MAX_MAPPED else None
    order = list(dict.fromkeys([*(tail for route in routes for tail, _ in route), *range(count)]))
    turns = 2 * np.pi * np.argsort(order) / max(count, 1)
    places = np.column_stack([np.sin(turns), -np.cos(turns)]) if mapped is None else mapped
    room_for_circle = 8 * count if mapped is None else 0
    side = min(max(65 * math.sqrt(count), room_for_circle, 260), 2400)
    canvas.caption(name, "bold")
    places = (places - places.min(axis=0, initial=1)) * side / max(np.ptp(places, axis=0).max() if count else 0, 1e-9)
    points = (places + np.array([MARGIN + 30, canvas.bottom + 16])).tolist()
    for number, route in enumerate(routes):
        for i, j in route:
            _arrow(canvas, points[i], points[j], COLOURS[number % len(COLOURS)])
    taken = [(x, y, 6.0) for x, y in points]
    for node, (x, y) in enumerate(points):
        is_depot = isinstance(constraint, Routes) and node == 0
        canvas.add("circle", cx=x, cy=y, r=6 if is_depot else 3, fill=svg.ALERT if is_depot else svg.INK)
        _label(canvas, x, y, "0 (depot)" if is_depot else str(node), taken)
    canvas.bottom = max((y for _, y in points), default=canvas.bottom) + 28
    if mapped is not None:
        canvas.caption("The places are estimated from the distances in the objective.")


def _distances(solution: Solution, constraint: Circuit | Routes, count: int) -> NDArray[np.float64]:
    """What the objective charges for each arc."""
    cost, matrix = solution.model.cost, np.zeros((count, count))
    weights = {} if cost is None else linear(cost).weights
    if isinstance(constraint, Routes):
        return np.array([float(weights.get(arc, 0)) for arc in constraint.operands[: count**2]]).reshape(count, count)
    nodes = {successor: node for node, successor in enumerate(constraint.operands)}
    for term, weight in weights.items():
        if isinstance(term, Element) and term.operands[-1] in nodes:
            row = [float(weight * each.value) for each in term.operands[:-1] if isinstance(each, Constant)]
            matrix[nodes[term.operands[-1]]] += row if len(row) == count else 0
    return matrix


def _map(distances: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """Classical multidimensional scaling: points in the plane that have about these distances, or None."""
    np.fill_diagonal(distances, 0)
    if distances.min() < 0 or np.count_nonzero(distances) < distances.size / 2:
        return None
    squares = ((distances + distances.T) / 2) ** 2
    sizes, axes = np.linalg.eigh((squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares.mean() - squares) / 2)
    points: NDArray[np.float64] = axes[:, [-1, -2]] * np.sqrt(np.maximum(sizes[[-1, -2]], 0))
    return points


def _arrow(canvas: Canvas, tail: Sequence[float], head: Sequence[float], colour: str) -> None:
    a, b = complex(*tail), complex(*head)
    canvas.line([(a.real, a.imag), (b.real, b.imag)], colour, stroke_width=1.8)
    if abs(b - a) > 16:
        tip, step = a + 0.6 * (b - a), (b - a) / abs(b - a)
        canvas.line([(p.real, p.imag) for p in (tip - step * (7 + 3j), tip, tip - step * (7 - 3j))], "none", colour)


def _label(canvas: Canvas, x: float, y: float, text: str, taken: list[tuple[float, float, float]]) -> None:
    """Put a label by its node, where it covers the fewest nodes and labels. `taken` has their middles and widths."""
    width, near = length(text), [each for each in taken if abs(each[0] - x) < 100 and abs(each[1] - y) < 40]

    def covered(place: tuple[float, float]) -> int:
        return sum(abs(place[0] - u) < (width + w) / 2 and abs(place[1] - v) < FONT - 1 for u, v, w in near)

    places = [(x + dx * (width / 2 + 5), y + dy * FONT) for dy, dx in product((-1, 1, 0), (0, 1, -1)) if dx or dy]
    u, v = min(places, key=covered)
    taken.append((u, v, width))
    canvas.text(u, v, text, stroke=svg.PAPER, stroke_width=3, paint_order="stroke")
