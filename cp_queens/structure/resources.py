"""The resources of a model: each `NoOverlap` and `Cumulative`, and machines that are written as pairs of tasks."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cp_queens.flat.form import Check
from cp_queens.flat.lowering import Demand
from cp_queens.flat.views import as_literal, as_view, is_boolean
from cp_queens.modelling.expressions import AllOf, AnyOf, Comparison, Constant, Expression, Variable, kind_of
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.linear import linear_constraint

ONE = Constant(1)


class Use(NamedTuple):
    """A task on a resource."""

    start: Variable
    duration: Expression
    demand: Expression = ONE
    presence: Expression = ONE

    @property
    def amounts(self) -> tuple[Expression, Expression, Expression]:
        return self.duration, self.demand, self.presence


class Resource(NamedTuple):
    uses: list[Use]
    capacity: Expression = ONE


class Lag(NamedTuple):
    """`first + time <= second`."""

    first: Variable
    time: int
    second: Variable


def resources_in(demands: list[Demand], check: Check) -> list[Resource]:
    """A task whose start is no variable, with or without an offset, is left out."""
    resources = []
    for node, truth in demands:
        if truth and isinstance(node, NoOverlap | Cumulative) and kind_of(node) in (NoOverlap, Cumulative):
            amounts, capacity = (node.demands, node.capacity) if isinstance(node, Cumulative) else (None, ONE)
            tasks = zip(map(as_view, node.starts), node.durations, amounts or [ONE] * len(node.starts), node.present)
            uses = [
                Use(view.term, *rest)
                for view, *rest in tasks
                if view and isinstance(view.term, Variable) and view.scale == 1
            ]
            resources.append(Resource(uses, capacity))
    pairs = [pair for node, truth in demands if (pair := _either_order(node, truth))]
    return [each for each in (*resources, *_machines_of(pairs, resources, check)) if len(each.uses) > 1]


def _either_order(node: Expression, truth: bool) -> tuple[Lag, Lag] | None:
    """`(a + 3 <= b) | (b + 2 <= a)` says that two tasks do not overlap."""
    if not (isinstance(node, AnyOf if truth else AllOf) and len(node.operands) == 2):
        return None
    if (one := _as_lag(node.operands[0], truth)) and (other := _as_lag(node.operands[1], truth)):
        is_pair = one.first is other.second and one.second is other.first and min(one.time, other.time) > 0
        return (one, other) if is_pair else None
    return None


def _as_lag(constraint: Expression, truth: bool) -> Lag | None:
    atom, truth = as_literal(constraint, truth)
    if not isinstance(atom, Comparison) or atom.symbol in ("==", "!="):
        return None
    weights, low, high, _ = linear_constraint(atom, truth)
    if sorted(weights.values()) != [-1, 1]:
        return None
    subtracted, added = sorted(weights, key=weights.__getitem__)
    if not (isinstance(added, Variable) and isinstance(subtracted, Variable)) or is_boolean(added):
        return None
    return Lag(added, -high, subtracted) if isinstance(high, int) else Lag(subtracted, int(low), added)


def _machines_of(pairs: list[tuple[Lag, Lag]], resources: list[Resource], check: Check) -> Iterator[Resource]:
    """Cover the pairs with cliques. Each clique is a machine. A pair that a resource keeps apart needs none."""
    spare = _spare_capacities(resources) if pairs else {}
    rivals: dict[Variable, dict[Variable, int]] = defaultdict(dict)
    for pair in pairs:
        mine, theirs = (spare.get(lag.first, {}) for lag in pair)
        if not any(mine[resource] + theirs[resource] < 0 for resource in mine.keys() & theirs.keys()):
            for first, time, second in pair:
                rivals[first][second] = max(time, rivals[first].get(second, 0))
    uncovered = {x: dict(others) for x, others in rivals.items()}
    for x, others in uncovered.items():
        while others:
            check()
            clique = [x]
            for y in (*others, *(y for y in rivals[x] if y not in others)):
                if all(member in rivals[y] for member in clique):
                    clique.append(y)
            for a, b in ((a, b) for a in clique for b in clique):
                uncovered[a].pop(b, None)
            yield Resource([Use(a, Constant(max(rivals[a].get(b, 0) for b in clique))) for a in clique])


def _spare_capacities(resources: list[Resource]) -> dict[Variable, dict[int, int]]:
    """For each task and resource, `capacity - 2 * demand`. Two tasks cannot overlap if theirs add up to less than 0."""
    spare: dict[Variable, dict[int, int]] = defaultdict(dict)
    for number, (uses, capacity) in enumerate(resources):
        for start, _, demand, presence in uses:
            if isinstance(capacity, Constant) and isinstance(demand, Constant) and not presence.scope:
                spare[start][number] = capacity.value - 2 * demand.value
    return spare
