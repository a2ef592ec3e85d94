"""What a page knows of the model: its variables, its grids, its constraint graph, its tasks and its board."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.expressions import Constant, Variable, shown
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import file_name
from cp_queens.modelling.variables import Declaration
from cp_queens.questions.graph import Link, constraint_graph
from cp_queens.questions.grids import boxes
from cp_queens.teaching.trace.open_squares import SquareFinder
from cp_queens.views import svg

MAX_NODES, MAX_EDGES = 250, 2500
"""A larger constraint graph is not drawn."""
MAX_TASKS = 60
SMALL_GRID = 30
"""The variables of a larger grid keep their places in the graph."""


def scene(model: Model, kinds: Iterable[int]) -> dict[str, object]:
    """A variable goes by its index, and a value by its place in the variable's domain."""
    links, finder = constraint_graph(model), SquareFinder(model.board)
    return {
        "variables": [_variable(model, x, finder) for x in model.variables],
        "grids": [_grid(model, each) for each in model.declarations.values() if len(each.shape) == 2 and each.size],
        "links": [
            {"name": link.name, "variables": [x.index for x in link.variables], "hub": _is_hub(model, link)}
            for link in links
        ],
        "places": _places(model, links),
        "lanes": _lanes(model, links),
        "bound": None if model.objective is None else "upper bound" if model.maximizing else "lower bound",
        "board": model.board and _board(model, kinds),
    }


def _variable(model: Model, x: Variable, finder: SquareFinder) -> dict[str, object]:
    """If each value puts a row's piece on its own square, the page writes the squares in place of the values."""
    facts = {"name": x.name, "values": [str(shown(v, x.labels)) for v in x.domain], "labelled": bool(x.labels)}
    marks = [mark for value in x.domain if (mark := finder.mark(x, value))] if finder.by_row else []
    if len(marks) < len(x.domain):
        return facts
    return facts | {"squares": [model.board.name(square) for square, _ in marks]}


def _board(model: Model, kinds: Iterable[int]) -> dict[str, object]:
    position = model.position()
    return {
        "columns": position.columns,
        "side": svg.SIDE,
        "rowVariables": model.board.variable_indices if model.board.by_row else None,
        "names": [position.name((row, column)) for row in range(position.rows) for column in range(position.columns)],
        "pieces": {kind: svg.piece(position, (0, 0), kind) for kind in sorted(kinds)},
    }


def _grid(model: Model, grid: Declaration) -> dict[str, object]:
    rows, columns = grid.shape
    box_of = {cell: number for number, box in enumerate(boxes(model, grid)) for cell in box}
    values = sorted({value for domain in grid.domains or [grid.domain] for value in domain})
    return {
        "name": grid.name,
        "start": grid.start,
        "rows": rows,
        "columns": columns,
        "headings": _headings(model, grid),
        "values": [str(shown(value, grid.labels)) for value in values],
        "boxes": [box_of.get(divmod(i, columns), 0) for i in range(grid.size)],
    }


def _headings(model: Model, grid: Declaration) -> list[list[str]]:
    """For the rows and for the columns: the labels in the names of the variables; or on the board, ranks and files."""
    (rows, columns), board = grid.shape, model.board
    cells = list(range(grid.start, grid.start + grid.size))
    if board and board.cells.shape == grid.shape and board.variable_indices == cells and not grid.axes:
        return [[str(rows - row) for row in range(rows)], list(map(file_name, range(columns)))]
    return [list(map(str, axis.subscripts)) for axis in grid.all_axes]


def _lanes(model: Model, links: Sequence[Link]) -> list[dict[str, object]]:
    """For each machine or resource, its tasks: the start variable and the constant duration of each."""
    lanes: list[dict[str, object]] = []
    task_count = 0
    for link in links:
        if isinstance(constraint := link.expression, NoOverlap | Cumulative) and not constraint.is_optional:
            pairs = list(zip(constraint.starts, constraint.durations))
            tasks = [(x.index, d.value) for x, d in pairs if isinstance(x, Variable) and isinstance(d, Constant)]
            if tasks and len(tasks) == len(pairs):
                lanes.append({"name": model.name_of(constraint) or type(constraint).__name__, "tasks": tasks})
                task_count += len(tasks)
    return lanes if task_count <= MAX_TASKS else []


def _is_hub(model: Model, link: Link) -> bool:
    """Whether the link is a node of the graph. One on two variables is an edge, and one on fewer is not drawn."""
    return len(link.variables) > (0 if link.expression is model.objective else 2)


def _places(model: Model, links: Sequence[Link]) -> list[list[float]] | None:
    """A point in the unit square for each variable, and then for each hub."""
    count, hubs = len(model.variables), [link for link in links if _is_hub(model, link)]
    if not 0 < count + len(hubs) <= MAX_NODES or sum(len(link.variables) for link in links) > 2 * MAX_EDGES:
        return None
    members = [[x.index for x in hub.variables] for hub in hubs]
    grid = next(iter(model.declarations.values()))
    if len(grid.shape) == 2 and grid.size == count > SMALL_GRID:
        points = _on_grid(*grid.shape, members)
    else:
        edges = [(count + i, x) for i, hub in enumerate(members) for x in hub]
        pairs = ([x.index for x in link.variables] for link in links if not _is_hub(model, link))
        points = _by_distance(count + len(hubs), [*edges, *(edge for pair in pairs for edge in combinations(pair, 2))])
    span = np.ptp(points, axis=0)
    scaled = np.where(span > 1e-3, (points - points.min(axis=0)) / np.maximum(span, 1e-3), 0.5)
    return scaled.round(3).tolist()  # type: ignore[no-any-return]


def _on_grid(rows: int, columns: int, hubs: Sequence[Sequence[int]]) -> NDArray[np.float64]:
    """A row's hub is to its right, a column's is below it, and any other is between the cells at its middle."""
    points = [(float(i % columns), float(i // columns)) for i in range(rows * columns)]
    taken = set(points)
    for members in hubs:
        xs, ys = zip(*(points[i] for i in members))
        point = int(np.mean(xs)) + 0.5, int(np.mean(ys)) + 0.5
        point = (columns + 0.3, ys[0]) if len(set(ys)) == 1 else (xs[0], rows + 0.3) if len(set(xs)) == 1 else point
        while point in taken:
            point = (point[0] + 1, point[1]) if point[1] < rows else (point[0], point[1] + 1)
        points.append(point)
        taken.add(point)
    return np.array(points)


def _by_distance(count: int, edges: Sequence[tuple[int, int]]) -> NDArray[np.float64]:
    """Stress majorisation (Gansner and others, 2004): nodes lie about as far apart as they are in the graph."""
    wanted = np.full((count, count), np.inf)
    for a, b in edges:
        wanted[a, b] = wanted[b, a] = 1
    np.fill_diagonal(wanted, 0)
    for k in range(count):
        wanted = np.minimum(wanted, wanted[:, [k]] + wanted[[k], :])
    wanted[np.isinf(wanted)] = max(wanted[np.isfinite(wanted)].max(), 1)
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    turn = 2 * np.pi * np.arange(count) / count
    points = np.column_stack([-np.cos(turn), -np.sin(turn)])
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(150):
        apart = np.linalg.norm(points[:, None] - points[None], axis=2)
        pull = weights * wanted / np.maximum(apart, 1e-9)
        points = inverse @ (np.diag(pull.sum(axis=1)) - pull) @ points
    return points
