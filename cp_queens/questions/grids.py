"""The rows, columns and boxes of a two-dimensional array, found from the constraints on it."""

from collections.abc import Iterator
from itertools import combinations, product

from cp_queens.modelling.expressions import Comparison, Expression, Variable, kind_of
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.model import Model
from cp_queens.modelling.variables import Declaration
from cp_queens.propagators.registry import conjuncts

Cell = tuple[int, int]
Region = frozenset[Cell]


def distinct_cells(constraint: Expression) -> tuple[Declaration, Region] | None:
    """If the constraint says that some cells of one grid all differ: the grid and the cells."""
    differ = isinstance(constraint, Comparison) and kind_of(constraint) is Comparison and constraint.symbol == "!="
    terms = constraint.operands if differ or is_all_different(constraint) else ()
    variables = [term for term in terms if isinstance(term, Variable)]
    if not variables or len(set(variables)) < len(terms):
        return None
    grid = variables[0].declaration
    if len(grid.shape) != 2 or any(x.declaration is not grid for x in variables):
        return None
    return grid, frozenset(divmod(x.index - grid.start, grid.shape[1]) for x in variables)


def grid_name(constraint: Expression) -> str | None:
    """A short name for an AllDifferent on a row, a column or a box."""
    if not is_all_different(constraint) or not (found := distinct_cells(constraint)):
        return None
    grid, cells = found
    (top, left), (bottom, right) = min(cells), max(cells)
    if cells != _rectangle(top, left, bottom - top + 1, right - left + 1) or len(cells) == grid.size:
        return None
    if top == bottom or left == right:
        row, column = (axis.subscripts[place] for axis, place in zip(grid.all_axes, (top, left)))
        line, length = (f"row {row}", grid.shape[1]) if top == bottom else (f"column {column}", grid.shape[0])
        return f"AllDifferent({line} of {grid.name})" if len(cells) == length else None
    if grid.axes:  # positions would be read as labels
        return None
    return f"AllDifferent(box {grid.name}[{top}:{bottom + 1}, {left}:{right + 1}])"


def boxes(model: Model, grid: Declaration) -> list[Region]:
    """Regions, other than rows and columns, that tile the grid and whose cells must all differ; or none."""
    found = (distinct_cells(part) for constraint in model.constraints for part in conjuncts(constraint))
    groups = [cells for owner, cells in filter(None, found) if owner is grid and len(cells) < grid.size]
    differing = {pair for cells in groups for pair in combinations(sorted(cells), 2)}
    for tiling in _tilings(*grid.shape):
        if all(pair in differing for box in tiling for pair in combinations(sorted(box), 2)):
            return tiling
    regions, covered = [], set[Cell]()
    for cells in groups:  # the irregular regions of a jigsaw Sudoku
        if all(len(set(axis)) > 1 for axis in zip(*cells)) and _is_connected(cells) and not cells & covered:
            regions.append(cells)
            covered |= cells
    return regions if len(covered) == grid.size else []


def _tilings(rows: int, columns: int) -> Iterator[list[Region]]:
    """Each way to cut a grid into equal rectangles that are not lines, the largest first."""
    heights, widths = ([side for side in range(2, length + 1) if length % side == 0] for length in (rows, columns))
    for height, width in sorted(product(heights, widths), key=lambda size: -size[0] * size[1])[1:]:
        corners = product(range(0, rows, height), range(0, columns, width))
        yield [_rectangle(top, left, height, width) for top, left in corners]


def _rectangle(top: int, left: int, height: int, width: int) -> Region:
    return frozenset(product(range(top, top + height), range(left, left + width)))


def _is_connected(cells: Region) -> bool:
    reached = [min(cells)]
    for row, column in reached:
        beside = {(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)}
        reached += (beside & cells).difference(reached)
    return len(reached) == len(cells)
