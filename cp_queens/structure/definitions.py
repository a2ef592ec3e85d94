"""Variables that an equation defines, such as `end == start + 3` or `total == a + b`.

A structure is found through them: each is replaced by its definition. They get their values last.
"""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from cp_queens.flat.form import Check
from cp_queens.flat.lowering import Demand, conjuncts_of
from cp_queens.flat.views import is_boolean
from cp_queens.modelling.expressions import Comparison, Evaluation, Expression, Sum, Variable
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.linear import LinearConstraint, linear_constraint, rebuilt
from cp_queens.modelling.model import Model

T = TypeVar("T")


class Values(dict[Variable, int]):
    """Values for some variables. Any other variable has its least value."""

    def __missing__(self, x: Variable) -> int:
        return x.domain[0]


def demands_of(model: Model) -> list[Demand]:
    """The model's constraints, with `&` and `~` taken apart."""
    seen: set[Demand] = set()
    return [demand for constraint in model.constraints for demand in conjuncts_of(constraint, True, seen)]


def without_cycles(needs: dict[T, set[T]], check: Check) -> list[T]:
    """An order in which each item comes after those that it needs. One need of each cycle is taken out of `needs`."""
    while True:
        check()
        try:
            return list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            needed, item, *_ = error.args[1]
            needs[item].remove(needed)


class Definitions:
    """The `kept` variables get no definition. If an equation could define several, it does not define a `used` one."""

    def __init__(
        self, model: Model, demands: list[Demand], kept: Collection[Variable], used: Collection[Variable], check: Check
    ) -> None:
        self.model = model
        self.of: dict[Variable, Expression] = {}
        """Each definition mentions no defined variable."""
        self._replaced = Fold(rebuilt)
        stated = stated_definitions(demands, kept, used, check)
        needs = {x: {y for y in definition.scope if y in stated} for x, definition in stated.items()}
        for x in without_cycles(needs, check):
            if all(y in needs[x] for y in stated[x].scope if y in stated):
                self._replaced[x] = self.of[x] = self._replaced[stated[x]]

    def replaced(self, expression: Expression) -> Expression:
        """The expression with a definition in the place of each defined variable."""
        return self._replaced[expression] if self.of else expression

    def completed(self, values: Mapping[Variable, int]) -> tuple[int, ...]:
        """A value for each variable of the model. Only the oracle can tell whether they are a solution."""
        known = Values(values)
        value_of = Evaluation(known)
        for x, definition in self.of.items():
            if (value := value_of[definition]) is not None:
                known[x] = value
        return tuple(known[x] for x in self.model.variables)


def stated_definitions(
    demands: list[Demand], kept: Collection[Variable], used: Collection[Variable], check: Check
) -> dict[Variable, Expression]:
    """Each new definition can leave another equation with a single variable to define."""
    comparisons = ((node, truth) for node, truth in demands if isinstance(node, Comparison))
    waiting = [
        linear_constraint(node, truth) for node, truth in comparisons if node.symbol == ("==" if truth else "!=")
    ]
    stated: dict[Variable, Expression] = {}
    while True:
        undecided = []
        for equation in waiting:
            check()
            candidates = [x for x in _candidates(equation) if x not in stated and x not in kept]
            if len(candidates) > 1:
                candidates = [x for x in candidates if x not in used] or candidates
            if len(candidates) == 1:
                stated[candidates[0]] = _solved_for(candidates[0], equation)
            elif candidates:
                undecided.append(equation)
        if len(undecided) == len(waiting):
            return stated
        waiting = undecided


def _candidates(equation: LinearConstraint) -> list[Variable]:
    """A boolean in a long sum is left out, because such a sum is a choice and no definition."""
    units = (x for x, weight in equation.weights.items() if isinstance(x, Variable) and abs(weight) == 1)
    return [x for x in units if len(equation.weights) <= 2 or not is_boolean(x)]


def _solved_for(x: Variable, equation: LinearConstraint) -> Expression:
    sign = equation.weights[x]
    others = [(-sign * weight, term) for term, weight in equation.weights.items() if term is not x]
    if len(others) == 1 and others[0][0] == 1 and not equation.low:
        return others[0][1]
    return Sum.weighted(others, sign * int(equation.low))
