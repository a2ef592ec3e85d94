"""A whole model: its global constraints, its objective, and what the driver asks of a translation."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, ClassVar

from cp_queens.flat.natives import Natives
from cp_queens.flat.outline import DECOMPOSED_LAST, Outline
from cp_queens.modelling.containers import flatten
from cp_queens.modelling.expressions import Constraint, Expression, Variable, extent
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.linear import linear
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity
from cp_queens.solvers.driver.linear import TRUE, Linear, combined, weighted
from cp_queens.solvers.driver.logic import Logic
from cp_queens.solvers.driver.terms import MAX_DEPTH
from cp_queens.solvers.driver.writer import Statement

Arcs = dict[tuple[int, int], int]
"""For a node and its successor, the literal that says that the circuit takes this step."""
Comments = Callable[[Any], Sequence[str]]
"""Gives the lines of the comment above one of a translation's `parts`."""


class Translation(Logic[Statement]):
    unit: ClassVar[str]
    """What the paradigm calls a statement."""
    natives = Natives()

    def __init__(self, model: Model, check: Callable[[], object], *, simplify: bool, once: bool = False) -> None:
        """With `once`, the translation serves only to find one solution or the best."""
        super().__init__(model, check, simplify, once)
        self._outline = Outline([], self.flat.domains, self.flat.bounds, check)
        own = set(model.constraints)
        for origin, definitions, constraint in self.flat.constraints:
            with self.part(origin if origin in own else None):
                self._define_deep(definitions)
                if constraint in self.natives:
                    self.natives.post(self, constraint)
                else:
                    self.require(constraint)
        self.cost, self.least_cost = Linear(), 0
        """A sum whose minimum, for given values of the variables, is their cost."""
        if self.flat.cost is not None:
            with self.part(None):
                self._define_deep(self.flat.cost_definitions)
                weights, constant = linear(self.flat.cost)
                self.cost = combined([(1, self._cost_term(term, w)) for term, w in weights.items()], constant)
                self.least_cost = max(self.flat.least_cost, self.span(self.cost)[0])
                if self.flat.least_cost > self.flat.bounds[self.flat.cost][0]:
                    self.post(self.cost, self.flat.least_cost, None)
                self.write_objective()
        for x in self.flat.domains:
            if x not in self.by_value:
                self.number(x)

    # What each paradigm defines

    def write_objective(self) -> None:
        raise NotImplementedError

    def distinguish(self, shown: Sequence[Variable]) -> None:
        """Get ready to list the solutions that differ in these variables."""

    def problem(self) -> object:
        """What the engine loads."""
        raise NotImplementedError

    def between(self, x: Variable, low: int, high: int) -> list[Any]:
        """The restrictions that keep a variable in this range. Both ends are in its domain."""
        raise NotImplementedError

    def unlike(self, shown: Sequence[Variable], row: Sequence[int]) -> Any:
        """The restriction that some shown variable differs from this solution."""
        raise NotImplementedError

    def text(self, statement: Statement) -> str:
        return str(statement)

    def remark_on(self, variables: Sequence[Variable], brevity: Brevity) -> str:
        """What the library is told about these variables besides their statements."""
        return ""

    def remark_on_objective(self) -> str:
        """What the library is told about the objective besides its statements."""
        return ""

    def file(self, comments: Comments, remarks: Sequence[str], shown: Sequence[Variable]) -> Iterator[str]:
        """The lines of a file for the paradigm's own tools. The `shown` variables are its output."""
        raise NotImplementedError

    def sizes(self) -> dict[str, int]:
        return {"constraints": sum(map(len, self.parts.values()))}

    def held(self, x: Variable) -> Linear:
        """A sum with the value of a declared variable, which needs no new atom."""
        return weighted(self.by_value[x].items()) if x in self.by_value else self.numbers[x]

    # The objective

    def _define_deep(self, definitions: Sequence[Expression]) -> None:
        for node in definitions:
            if extent(node).depth > MAX_DEPTH:
                self.number(node)

    def _cost_term(self, term: Expression, weight: int) -> Linear:
        """A sum whose minimum is the term times its weight."""
        if isinstance(term, Element) and self.is_unary(term):
            return self.price(term, weight)
        if term in self.numbers or not isinstance(term, Max if weight > 0 else Min) or self.is_unary(term):
            return self.number(term) * weight
        if weight > 0 and all(map(self.is_by_value, term.operands)):
            return self._largest_value(term.operands) * weight
        return self.one_sided(term) * weight

    def price(self, term: Expression, weight: int) -> Linear:
        """A price that depends on one variable, in steps. It rises as soon as the cheaper values are ruled out."""
        levels = sorted((value * weight, literals) for value, literals in self.cases(term).items())
        steps, is_dearer = [], TRUE
        for (lower, literals), (higher, _) in pairwise(levels):
            is_dearer = self.all_of([is_dearer, *(-literal for literal in literals)])
            steps.append((higher - lower, is_dearer))
        return weighted(steps) + levels[0][0]

    def _largest_value(self, terms: Sequence[Expression]) -> Linear:
        """A boolean for each value says that it or a larger one is in use, as for the colours of a graph."""
        columns = [self.cases(term) for term in terms]
        values = sorted({value for cases in columns for value in cases})
        used = {value: self.boolean() for value in values[1:]}
        for lower, higher in pairwise(used.values()):
            self.clause([lower, -higher])
        for cases in columns:
            for value in sorted(cases.keys() & used.keys()):
                self.exclude(-used[value], cases[value])
        return weighted((higher - lower, used[higher]) for lower, higher in pairwise(values)) + values[0]

    # Global constraints

    @natives.form(AllDifferent)
    def all_different(self, constraint: AllDifferent) -> None:
        """Each value is taken at most once; or exactly once, if there are as many values as terms."""
        terms = constraint.operands
        if not all(map(self.has_few_values, terms)):
            return self.decompose(constraint)
        takers: dict[int, list[int]] = {}
        for term in terms:
            for value, literals in self.cases(term).items():
                takers.setdefault(value, []).extend(literals)
        for value in sorted(takers.keys() - {constraint.except_}):
            self.at_most_one(takers[value], exactly=len(takers) == len(terms) and constraint.except_ is None)

    def decompose(self, constraint: Constraint) -> None:
        """For a decomposition that is in the core language."""
        if isinstance(constraint, DECOMPOSED_LAST):
            self._outline.waiting.append(constraint)
        self.reserve_decompositions(self._outline)
        for part in flatten([constraint.decompose()]):
            self.require(part)

    @natives.form(Circuit, when=lambda circuit: not circuit.optional)
    def circuit(self, constraint: Circuit) -> None:
        """Each node has one step out and one step in, and no cycle leaves out node 0."""
        nodes, arcs = range(len(constraint.operands)), Arcs()
        require_small(constraint, sum(min(len(nodes), len(self.flat.bounds.span(t))) for t in constraint.operands) // 4)
        for tail, successor in enumerate(constraint.operands):
            heads = [head for head in nodes if head != tail or len(nodes) == 1]
            if self.has_few_values(successor):
                cases = self.cases(successor)
                steps = {(tail, head): self.any_case(cases[head]) for head in heads if head in cases}
            else:
                steps = {(tail, head): self.literal(successor == head) for head in heads}
            self.clause(steps.values())
            arcs |= steps
        entering: list[list[int]] = [[] for _ in nodes]
        for (_, head), literal in arcs.items():
            entering[head].append(literal)
        for literals in entering:
            self.at_most_one(literals, exactly=True)
        if len(nodes) > 2:
            self.forbid_subtours(len(nodes), arcs)

    def forbid_subtours(self, nodes: int, arcs: Arcs) -> None:
        """Miller, Tucker and Zemlin: each node but 0 has a place in the tour, and each step goes to a later place."""
        place = {node: self.new_number(1, nodes - 1) for node in range(1, nodes)}
        for (tail, head), literal in arcs.items():
            if tail and head:
                self.post(place[head] - place[tail], 1, None, [literal])

    def tasks(self, constraint: Cumulative) -> tuple[list[tuple[Expression, int, int]], int]:
        """The start, duration and demand of each task that uses the resource, and the capacity."""
        columns = zip(constraint.starts, constraint.durations, constraint.demands)
        tasks = [(start, self.flat.bounds[lasts][0], self.flat.bounds[demand][0]) for start, lasts, demand in columns]
        return [task for task in tasks if task[1] and task[2]], self.flat.bounds[constraint.capacity][0]
