"""Numbers. A term is held as a weighted sum of atoms, or by value (with a boolean for each value), or both ways."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from cp_queens.flat.auxiliary import helper_variable
from cp_queens.flat.model import FlatModel
from cp_queens.flat.natives import Natives
from cp_queens.flat.simplify.polarity import Direction
from cp_queens.flat.tabulate import tabulate
from cp_queens.flat.views import is_boolean
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Abs, Constant, Constraint, Expression, Product, Sum, Variable, extent
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.linear import linear
from cp_queens.modelling.model import Model
from cp_queens.solvers.driver.linear import TRUE, Linear, combined, how_many, weighted
from cp_queens.solvers.driver.names import identifiers
from cp_queens.solvers.driver.writer import Statement, Writer

MAX_VALUES = 500
"""A term with more values than this is not held by value, unless it is the index of an `Element`."""
MAX_HOLES = 10_000
MAX_DEPTH = 20
"""A deeper term is not tabulated, and is translated before it is asked for, so that no recursion goes far."""

Cases = dict[int, list[int]]
"""For each value of a term, the literals that give it that value. Exactly one of all these literals is true."""


class LinearTerms(Writer[Statement]):
    natives: ClassVar[Natives]

    def __init__(self, model: Model, check: Callable[[], object], simplify: bool, once: bool) -> None:
        super().__init__(check)
        self.flat = FlatModel(
            model, self.natives.takes, check, simplify=simplify, once=once, require_fit=self.reserve_decompositions
        )
        self.model, self.identifiers = model, identifiers(model)
        self.parts: dict[Any, list[Statement]] = {each: [] for each in model.declarations.values()}
        """The statements of each declaration, of each constraint, and under None those of the objective."""
        self.numbers: dict[Expression, Linear] = {}
        self.by_value: dict[Expression, dict[int, int]] = {}
        """The literal of each value, for the terms that have booleans of their own."""

    def literal(self, constraint: Expression) -> int:
        raise NotImplementedError

    def require(self, constraint: Expression) -> None:
        raise NotImplementedError

    def element_name(self, array: str, place: Sequence[int]) -> str:
        return f"{array}({','.join(map(str, place))})"

    def name(self, x: Variable) -> str:
        array, offset = self.identifiers[x.declaration], x.index - x.declaration.start
        shape = x.declaration.shape
        return self.element_name(array, [int(i) for i in np.unravel_index(offset, shape)]) if shape else array

    @contextmanager
    def part(self, subject: Any) -> Iterator[None]:
        outer, self.statements = self.statements, self.parts.setdefault(subject, [])
        yield
        self.statements = outer

    # By value

    def values(self, x: Variable) -> dict[int, int]:
        """The literal of each value of a declared variable."""
        if x not in self.by_value:
            domain = self.flat.domains[x]
            with self.part(x.declaration):
                if is_boolean(x):
                    flag = self.boolean(self.name(x))
                    self.by_value[x], self.numbers[x] = {v: flag if v else -flag for v in domain}, how_many([flag])
                    self.clause(self.by_value[x].values())
                elif x in self.numbers:
                    self.by_value[x] = dict(zip(domain, self.values_of_number(self.name(x), self.numbers[x], domain)))
                else:
                    self.by_value[x] = dict(zip(domain, self.choice(self.name(x), domain)))
        return self.by_value[x]

    def values_of_number(self, name: str, number: Linear, values: Sequence[int]) -> list[int]:
        """A literal for each of the values, one of which the number is known to take."""
        literals = self.choice(name, values)
        self.equate(number - values[0], weighted(zip((value - values[0] for value in values), literals)))
        return literals

    def number_of_values(self, name: str, literals: dict[int, int]) -> Linear:
        least = min(literals)
        return weighted((value - least, literal) for value, literal in literals.items()) + least

    def small_scope(self, node: Expression) -> Sequence[Variable] | None:
        """The variables of a node, if there are at most two, and each can be held by value."""
        scope = self.flat.scopes[node]
        if len(scope) > 2 or extent(node).depth > MAX_DEPTH:
            return None
        return scope if all(0 < len(self.flat.domains.get(x, ())) <= MAX_VALUES for x in scope) else None

    def is_unary(self, node: Expression) -> bool:
        """Whether the node is a function of at most one variable that can be held by value."""
        return len(self.flat.scopes[node]) < 2 and self.small_scope(node) is not None

    def is_by_value(self, node: Expression) -> bool:
        return self.is_unary(node) and all(x in self.by_value or is_boolean(x) for x in self.flat.scopes[node])

    def has_few_values(self, node: Expression) -> bool:
        low, high = self.flat.bounds[node]
        return self.is_unary(node) or high - low < MAX_VALUES

    def cases(self, node: Expression) -> Cases:
        if not self.is_unary(node):
            if node not in self.by_value:
                self.by_value[node] = self.values_of_term(node)
            return {value: [literal] for value, literal in self.by_value[node].items()}
        if not (scope := self.flat.scopes[node]):
            return {int(node.evaluate({}) or 0): [TRUE]}
        literals, cases = self.values(scope[0]), Cases()
        results = tabulate(node, {scope[0]: list(literals)}, self.flat.bounds).tolist()
        for result, literal in zip(results, literals.values()):
            cases.setdefault(result, []).append(literal)
        return cases

    def values_of_term(self, node: Expression) -> dict[int, int]:
        values = self.flat.bounds.span(node)
        return dict(zip(values, self.values_of_number(self.helper_name(), self.number(node), values)))

    def one_of(self, literals: list[int], cases: Cases) -> int:
        """A literal for some of the literals in `cases`. It is made from the others if those are fewer."""
        chosen = set(literals)
        others = [literal for each in cases.values() for literal in each if literal not in chosen]
        return self.any_case(literals) if len(literals) <= len(others) else -self.any_case(others)

    def any_case(self, literals: list[int]) -> int:
        """`any_of`, where at most one of the literals can be true."""
        return self.any_of(literals)

    # As sums

    def number(self, node: Expression) -> Linear:
        if node not in self.numbers:
            self.check()
            self.numbers[node] = self._variable(node) if node in self.flat.domains else self._term(node)  # type: ignore[arg-type]
        return self.numbers[node]

    def _variable(self, x: Variable) -> Linear:
        domain, name = self.flat.domains[x], self.name(x)
        has_holes = len(domain) <= domain[-1] - domain[0]
        if is_boolean(x) or x in self.by_value or len(domain) <= (MAX_VALUES if has_holes else 1):
            literals = self.values(x)
            with self.part(x.declaration):
                return self.numbers.get(x) or self.number_of_values(name, literals)
        with self.part(x.declaration):
            number = self.integer(name, domain[0], domain[-1])
            if has_holes and isinstance(domain, range):
                self.equate(number - domain[0], self.integer(self.helper_name(), 0, len(domain) - 1) * domain.step)
            elif has_holes:
                holes = [(before, after) for before, after in pairwise(domain) if after > before + 1]
                if len(holes) > MAX_HOLES:
                    raise LimitError(f"the domain of {x} has {len(holes):,} holes, and the limit is {MAX_HOLES:,}")
                for before, after in holes:
                    self.clause([self.at_most(number, before), -self.at_most(number, after - 1)])
        return number

    def _term(self, node: Expression) -> Linear:
        terms = node.operands
        match node:
            case Constant(value=value):
                return Linear({}, int(value))
            case Sum():
                weights, constant = linear(node)
                return combined([(weight, self.number(term)) for term, weight in weights.items()], constant)
            case Constraint():
                return how_many([self.literal(node)])
            case _ if self.is_unary(node):
                return weighted((value, each) for value, literals in self.cases(node).items() for each in literals)
            case Abs():
                return self.extremum(Max([terms[0], -terms[0]]), *self.flat.bounds[node])
            case Max() if self.flat.direction(node) is Direction.AT_LEAST:
                return self.one_sided(node)
            case Min() if self.flat.direction(node) is Direction.AT_MOST:
                return self.one_sided(node)
            case Max() | Min():
                return self.extremum(node, *self.flat.bounds[node])
            case Element():
                return self._element(node)
            case Product():
                return self._product(
                    *sorted(terms, key=lambda term: self.flat.bounds[term][1] - self.flat.bounds[term][0])
                )
        return self._solved_for(*helper_variable(node, self.flat.bounds), *self.flat.bounds[node])

    def _solved_for(self, helper: Variable, equations: Sequence[Constraint], low: int, high: int) -> Linear:
        self.numbers[helper] = self.new_number(low, high)
        for equation in equations:
            self.require(equation)
        return self.numbers[helper]

    def new_number(self, low: int, high: int) -> Linear:
        return Linear({}, low) if low == high else self.integer(self.helper_name(), low, high)

    def extremum(self, node: Expression, low: int, high: int) -> Linear:
        return self._solved_for(*helper_variable(node, self.flat.bounds), low, high)

    def one_sided(self, node: Max | Min) -> Linear:
        """A maximum that is minimised need only be at least each term, as a makespan is. A minimum is the reverse."""
        limit = self.new_number(*self.flat.bounds[node])
        for term in node.operands:
            self.post((limit - self.number(term)) * (1 if isinstance(node, Max) else -1), 0, None)
        return limit

    def _element(self, node: Element) -> Linear:
        *items, index = node.operands
        ways = [(self.number(items[i]), each) for i, each in self.cases(index).items() if 0 <= i < len(items)]
        if not any(item.weights for item, _ in ways):
            return weighted((item.constant, literal) for item, literals in ways for literal in literals)
        result = self.new_number(*self.flat.bounds[node])
        for item, literals in ways:
            self.equate(result, item, [self.any_case(literals)])
        return result

    def _product(self, narrow: Expression, wide: Expression) -> Linear:
        """Long multiplication: one factor is written with booleans, and each of those switches the other factor."""
        digits, factor = self.number(narrow), self.number(wide)
        if not self.integers.isdisjoint(digits.weights) or len(digits.weights) > 16:
            number, digits = digits, self.bits(*self.flat.bounds[narrow])
            self.equate(number, digits)
        parts = [(weight, self._switched(factor, atom)) for atom, weight in digits.weights.items()]
        return combined([(digits.constant, factor), *parts])

    def _switched(self, number: Linear, switch: int) -> Linear:
        """The number where the literal is true, and 0 elsewhere."""
        if self.integers.isdisjoint(number.weights) and len(number.weights) <= 32:
            both = [(weight, self.all_of([atom, switch])) for atom, weight in number.weights.items()]
            return weighted([(number.constant, switch), *both])
        low, high = self.span(number)
        result = self.new_number(min(low, 0), max(high, 0))
        self.equate(result, number, [switch])
        self.post(result, 0, 0, [-switch])
        return result
