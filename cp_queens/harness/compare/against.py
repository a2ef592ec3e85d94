"""Finds a solution that one model has and another lacks, and the constraint that rules it out."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from cp_queens.harness.compare.crosscheck import CrossCheck
from cp_queens.harness.compare.report import Disagreement
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Constraint
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.variables import Declaration
from cp_queens.questions.solve import solve
from cp_queens.solvers.registry import one_thread

OUTSIDE = "lies outside the variables' domains"


class SharedView:
    """What two models are compared on: boards where both have one, else the variables that they share."""

    def __init__(self, model: Model, other: Model, over: Sequence[str] | None) -> None:
        self.boards = bool(model.board and other.board) and over is None
        self.names = [name for name in over or model.declarations if name in other]
        if self.boards:
            sizes = [f"{each.board.rows} by {each.board.columns}" for each in (model, other)]
            if sizes[0] != sizes[1]:
                raise ModelError(
                    f"the boards differ in size: {' and '.join(sizes)}. Columns count from 0, so a model "
                    "that counts from 1 needs Board.of_columns(q - 1)"
                )
            return
        if not self.names:
            raise ModelError("the two models have neither a board nor a variable name in common")
        for name in self.names:
            shapes = model.declarations[name].shape, other.declarations[name].shape
            if model.declarations[name].axes or other.declarations[name].axes:
                _require_same_labels(model.declarations[name], other.declarations[name])
            elif shapes[0] != shapes[1]:
                raise ModelError(f"{name!r} has the shape {shapes[0]} in one model and {shapes[1]} in the other")
            if (model.declarations[name].labels is None) != (other.declarations[name].labels is None):
                raise ModelError(f"{name!r} has labels in one model and numbers in the other")

    def view(self, solution: Solution) -> object:
        return solution.board.position(solution).pieces if self.boards else solution.project(self.names).spelled_parts()

    def pins(self, solution: Solution, model: Model) -> list[Constraint]:
        """Constraints that make `model` show the same as a solution of the other model."""
        if self.boards:
            return list(model.board.showing(solution.board.position(solution)))
        pins = []
        for name, values in solution.project(self.names).spelled_parts().items():
            declaration = model.declarations[name]
            if declaration.labels:  # a label that this model lacks becomes -1, which is outside the domain
                numbers: dict[int | str, int] = {
                    label: number for number, label in enumerate(spelled(declaration.labels))
                }
                values = tuple(numbers.get(label, -1) for label in values)
            positions = declaration.sorted_positions if declaration.axes else range(declaration.size)
            pins += [declaration.variable(i) == value for i, value in zip(positions, values)]
        return pins


def _require_same_labels(array: Declaration, other: Declaration) -> None:
    theirs = {axis.name: axis for axis in other.axes}
    if theirs.keys() != {axis.name for axis in array.axes}:
        raise ModelError(f"{array.name!r} does not have the same named axes in both models")
    for axis in array.axes:
        axis.order_in(theirs[axis.name], f"{array.name!r} of the other model")


def differences(first: CrossCheck, second: CrossCheck, shared: SharedView) -> Iterator[Disagreement]:
    same_name = first.model.name == second.model.name
    names = ["the first model", "the second model"] if same_name else [first.model.name, second.model.name]
    for has, lacks in ((first, second), (second, first)):
        if not any(run.complete for run in lacks.runs):
            continue
        if (witness := _witness(has, lacks)) is not None:
            owner, other = names[has.side], names[lacks.side]
            reason = why_impossible(lacks.model, shared.pins(witness, lacks.model))
            why = f"there it {reason}" if reason else "there it is allowed, but is not among the best"
            message = f"{owner} has a solution that {other} lacks: {why}"
            yield Disagreement(message, witness, (owner,), (other,), reason)


def _witness(has: CrossCheck, lacks: CrossCheck) -> Solution | None:
    if not has.optimising:
        values = has.ledger.only_on(has.side)
        return None if values is None else has.model.solution(values)
    mine, theirs = has.best(), lacks.best()
    if mine is None or (theirs is not None and _costs(has.model, mine) >= _costs(lacks.model, theirs)):
        return None
    return mine


def _costs(model: Model, solution: Solution) -> list[int]:
    """Rank by rank, because two models may combine their ranks with different weights."""
    return [solution[goal.cost] for goal in model.goals]


def why_impossible(model: Model, pins: Sequence[Constraint]) -> str | None:
    """Why no solution meets the pins, as the first constraint that rules them out. None if one does."""
    plain = model.without_objective()
    needed = constraints_needed(plain, pins, lambda part: solve(part, solver=one_thread("auto")).solution)
    if needed is None:
        return None
    return f"breaks {plain.describe(plain.constraints[needed - 1])}" if needed else OUTSIDE


def constraints_needed(
    model: Model, pins: Sequence[Constraint], one_solution: Callable[[Model], Solution | None]
) -> int | None:
    """How many of the first constraints it takes to rule out the pins. None if all of them do not."""
    constraints = model.constraints

    def impossible(first: int) -> bool:
        return one_solution(model.keeping([*pins, *constraints[:first]])) is None

    needed = bisect_left(range(len(constraints) + 1), True, key=impossible)
    return None if needed > len(constraints) else needed
