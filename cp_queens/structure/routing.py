"""Finds a tour or routes in a model: a `Circuit` or `Routes`, and a cost that is a sum over arcs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from cp_queens.flat.form import Check
from cp_queens.flat.lowering import Demand
from cp_queens.flat.views import View, as_view
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AnyOf, Comparison, Constant, Expression, Variable, kind_of
from cp_queens.modelling.functions import Element
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.routes import Routes
from cp_queens.modelling.linear import linear, linear_constraint
from cp_queens.modelling.model import Model
from cp_queens.structure.definitions import Definitions, demands_of

MAX_DISTANCE = 2**40
Route = Sequence[int]
"""The nodes that one vehicle visits after node 0, in order."""


class Routing(ABC):
    """Vehicles leave node 0, visit each other node once between them, and come back."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.distances = np.zeros((size, size), dtype=np.int64)
        self.is_allowed = ~np.eye(size, dtype=bool)
        self.vehicles, self.capacity, self.demands = 1, 0, [0] * size
        self.leaving: list[list[Variable]] = [[] for _ in range(size)]
        """For each node, the variables that say which node comes next."""

    def read(self, model: Model, demands: list[Demand], check: Check) -> None:
        """Read the cost. Its terms that are not about one node's arcs are left out."""
        own = {x for variables in self.leaving for x in variables}
        self.definitions = Definitions(model, demands, own, (), check)
        assert model.cost is not None
        for term, weight in linear(self.definitions.replaced(model.cost)).weights.items():
            check()
            self._add_cost(term, weight)
        if not self.distances[self.is_allowed].any():
            raise LimitError("its objective is no sum over the arcs of its Circuit or Routes")

    @abstractmethod
    def _add_cost(self, term: Expression, weight: int) -> None: ...

    @abstractmethod
    def setting(self, i: int, j: int) -> tuple[Variable, int] | None:
        """The variable and the value that say that a vehicle goes from `i` to `j`. A constant has none."""

    def values(self, routes: Sequence[Route]) -> dict[Variable, int]:
        """The values of the model's variables for these routes. A boolean that is left out is false."""
        return dict(filter(None, starmap(self.setting, arcs_of(routes))))

    @abstractmethod
    def routes(self, values: Sequence[int]) -> list[list[int]]:
        """The routes of a solution of the model."""


class Tour(Routing):
    """A `Circuit`. Each successor is a constant, or a view of its own variable."""

    def __init__(self, circuit: Circuit) -> None:
        super().__init__(len(circuit.operands))
        self._successors = circuit.operands
        self._views: dict[Variable, tuple[int, View[Expression]]] = {}
        for node, successor in enumerate(self._successors):
            view = as_view(successor)
            if view and isinstance(view.term, Variable) and abs(view.scale) == 1 and view.term not in self._views:
                self._views[view.term], self.leaving[node] = (node, view), [view.term]
                self.is_allowed[node] &= [value in view.term.domain for value in self._values_of(view)]
            elif successor.scope:
                raise LimitError(f"the successor {successor!s:.40} in its Circuit is no variable of its own")
            else:
                self.is_allowed[node] &= np.arange(self.size) == successor.evaluate({})

    def read(self, model: Model, demands: list[Demand], check: Check) -> None:
        """Also read the arcs that a constraint on one successor forbids."""
        super().read(model, demands, check)
        for constraint, truth in demands:
            check()
            if (
                isinstance(constraint, Comparison | AnyOf)
                and len(scope := constraint.scope) == 1
                and (x := scope[0]) in self._views
            ):
                node, view = self._views[x]
                allowed = (
                    value in x.domain and constraint.evaluate({x: value}) == truth for value in self._values_of(view)
                )
                self.is_allowed[node] &= list(allowed)

    def _values_of(self, view: View[Expression]) -> range:
        """For each next node, the value of the variable."""
        return range(-view.scale * view.offset, view.scale * (self.size - view.offset), view.scale)

    def _add_cost(self, term: Expression, weight: int) -> None:
        is_lookup = kind_of(term) is Element and all(type(item) is Constant for item in term.operands[:-1])
        variables = (term.operands[-1] if is_lookup else term).scope
        if len(variables) != 1 or variables[0] not in self._views:
            return
        node, view = self._views[x := variables[0]]
        if is_lookup and (index := as_view(term.operands[-1])) and index.term is x:  # this is only quicker
            numbers = [vars(item)["value"] for item in term.operands[:-1]]
            places = map(index.value, self._values_of(view))
            costs = [numbers[place] if 0 <= place < len(numbers) else None for place in places]
        else:
            costs = [term.evaluate({x: value}) if value in x.domain else None for value in self._values_of(view)]
        self.is_allowed[node] &= [cost is not None for cost in costs]
        self.distances[node] += _in_range([weight * (cost or 0) for cost in costs])

    def setting(self, i: int, j: int) -> tuple[Variable, int] | None:
        return next(((x, self._values_of(self._views[x][1])[j]) for x in self.leaving[i]), None)

    def routes(self, values: Sequence[int]) -> list[list[int]]:
        known = {x: values[x.index] for x in self._views}
        route = [0]
        for _ in range(self.size - 1):
            route.append(self._successors[route[-1]].evaluate(known) or 0)
        return [route[1:]]


class Fleet(Routing):
    """`Routes`. Each arc is a constant, or a boolean variable of its own."""

    def __init__(self, routes: Routes) -> None:
        super().__init__(routes.node_count)
        self._arcs, demands, capacity = routes.parts(routes.operands)
        self._places: dict[Expression, tuple[int, int]] = {}
        for i, row in enumerate(self._arcs):
            for j, arc in enumerate(row):
                if isinstance(arc, Variable) and arc not in self._places:
                    self._places[arc] = i, j
                    self.leaving[i].append(arc)
                elif arc.scope:
                    raise LimitError(f"the arc {arc!s:.40} of its Routes is no boolean variable of its own")
                elif not arc.evaluate({}):
                    self.is_allowed[i, j] = False
        if any(term.scope for term in (*demands, capacity)):
            raise LimitError("the demands and the capacity of its Routes are not all constants")
        self.capacity, _, *others = _in_range([max(term.evaluate({}) or 0, 0) for term in (capacity, *demands)])
        self.vehicles, self.demands = self.size - 1, [0, *others]

    def read(self, model: Model, demands: list[Demand], check: Check) -> None:
        """Also read the arcs that are forbidden, and a limit on the number of vehicles."""
        super().read(model, demands, check)
        depot_arcs = [{self._arcs[0][j] for j in range(1, self.size)}, {row[0] for row in self._arcs[1:]}]
        for node, truth in demands:
            if node in self._places and not truth:
                self.is_allowed[self._places[node]] = False
            elif isinstance(node, Comparison):
                weights, low, high, inside = linear_constraint(node, truth)
                weights.pop(self._arcs[0][0], None)
                if inside and len(scales := set(weights.values())) == 1 and set(weights) in depot_arcs:
                    most = high / scale if (scale := scales.pop()) > 0 else low / scale
                    self.vehicles = max(int(min(self.vehicles, most)), 1)

    def _add_cost(self, term: Expression, weight: int) -> None:
        variables = [term] if isinstance(term, Variable) else term.scope
        if len(variables) == 1 and (x := variables[0]) in self._places:
            with_arc, without = (term.evaluate({x: value}) or 0 for value in (1, 0))
            self.distances[self._places[x]] += _in_range([weight * (with_arc - without)])[0]

    def setting(self, i: int, j: int) -> tuple[Variable, int] | None:
        return (arc, 1) if isinstance(arc := self._arcs[i][j], Variable) else None

    def routes(self, values: Sequence[int]) -> list[list[int]]:
        rows = [
            [values[arc.index] if isinstance(arc, Variable) else arc.evaluate({}) or 0 for arc in row]
            for row in self._arcs
        ]
        return Routes.routes(rows)


def routing_constraints(demands: list[Demand]) -> list[Circuit | Routes]:
    return [
        node
        for node, truth in demands
        if truth and isinstance(node, Circuit | Routes) and kind_of(node) in (Circuit, Routes)
        if not (isinstance(node, Circuit) and node.optional)
    ]


def find_routing(model: Model, check: Check) -> Routing:
    """Raises `LimitError`, which says what is missing. Of several tours, the first with a cost is taken."""
    if model.cost is None:
        raise LimitError("it has no objective, such as the length of the routes")
    demands = demands_of(model)
    missing = LimitError("it has no Routes, and no Circuit through all nodes")
    for constraint in routing_constraints(demands):
        try:
            routing = Tour(constraint) if isinstance(constraint, Circuit) else Fleet(constraint)
            routing.read(model, demands, check)
            return routing
        except LimitError as reason:
            missing = reason
    raise missing


def lengths(routing: Routing) -> NDArray[np.int64]:
    """Distances for a search that knows no negative or forbidden arcs.

    Each plan leaves each customer once, so a number that is added to all arcs from a customer changes no choice. A
    forbidden arc gets a length that no good plan can pay.
    """
    distances = np.where(routing.is_allowed, routing.distances, 0)
    if distances.min() < 0:
        distances[1:, 0] += distances[0].min()  # each vehicle that leaves also comes back
        distances[0] -= distances[0].min()
        distances[1:] -= distances[1:].min()
    distances[~routing.is_allowed] = min(routing.size * int(distances.max()) + 1, 8 * MAX_DISTANCE)
    np.fill_diagonal(distances, 0)
    return distances


def arcs_of(routes: Sequence[Route]) -> Iterator[tuple[int, int]]:
    return (arc for route in routes for arc in pairwise([0, *route, 0]))


def _in_range(numbers: list[int]) -> list[int]:
    if (largest := max(map(abs, numbers))) > MAX_DISTANCE:
        raise LimitError(f"a distance or an amount is as large as {largest:,}, and the limit is {MAX_DISTANCE:,}")
    return numbers
