"""Which picture a solution gets."""

from collections.abc import Collection, Iterable

from cp_queens.modelling.expressions import AllOf, Expression
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D
from cp_queens.modelling.globals.routes import Routes
from cp_queens.modelling.globals.tasks import Tasks
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.variables import Declaration
from cp_queens.views.pictures.areas import draw_grid, draw_rectangles
from cp_queens.views.pictures.canvas import Canvas
from cp_queens.views.pictures.routes import draw_routes
from cp_queens.views.pictures.schedule import draw_schedule

MAX_CELLS = 10_000
NEEDS = (
    "a model with a board, NoOverlap, Cumulative, Circuit, Routes, NoOverlap2D, "
    f"or a two-dimensional array of at most {MAX_CELLS:,} variables"
)


def can_draw(model: Model, names: Collection[str]) -> bool:
    """Whether a solution that has these declarations gets a picture, even without a board."""
    return bool(model.picture or _drawn(model, names) or _grids(model.declarations[name] for name in names))


def own_picture(solution: Solution) -> str | None:
    """What the model file's `picture` makes of a solution, if anything."""
    return solution.model.picture(solution) if solution.model and solution.model.picture else None


def constraints_picture(solution: Solution) -> str | None:
    """The constraints that have a picture, one below the other; or else the arrays, as grids."""
    canvas, drawn = Canvas(), _drawn(solution.model, solution.declarations) if solution.model else {}
    drawn = {each: name for each, name in drawn.items() if solution[each]}  # `check` shows wrong solutions too
    corners = {term for each in drawn if isinstance(each, NoOverlap2D) for term in each.operands}
    if resources := {
        each: name for each, name in drawn.items() if isinstance(each, Tasks) and {*each.starts} - corners
    }:
        draw_schedule(canvas, solution, resources)  # type: ignore[arg-type]
    for each, name in drawn.items():
        if isinstance(each, Circuit | Routes):
            draw_routes(canvas, solution, each, name)
        elif isinstance(each, NoOverlap2D):
            draw_rectangles(canvas, solution, each, name)
    for array in [] if canvas.width else _grids(solution.declarations.values()):
        draw_grid(canvas, solution, array)
    return canvas.document() if canvas.width else None


def _drawn(model: Model, names: Collection[str]) -> dict[Expression, str]:
    """The constraints that have a picture, each with its name."""
    return {
        each: shorten(model.name_of(root) or type(each).__name__, 40)
        for root in model.constraints
        for each in (root.operands if isinstance(root, AllOf) else [root])
        if isinstance(each, NoOverlap | Cumulative | Circuit | Routes | NoOverlap2D)
        and all(x.declaration.name in names for x in each.scope)
    }


def _grids(declarations: Iterable[Declaration]) -> list[Declaration]:
    return [each for each in declarations if len(each.shape) == 2 and 0 < each.size <= MAX_CELLS]
