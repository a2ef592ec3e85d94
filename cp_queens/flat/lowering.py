"""Rewrites expressions into the core language, in which every term is defined.

A constraint outside the core becomes its decomposition, or else a table of its plain meaning.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.errors import ModelError, TableLimitError
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Not,
    Product,
    Quotient,
    Remainder,
    Sum,
    Variable,
    Xor,
    as_constraint,
    kind_of,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.graph import Fold, bottom_up
from cp_queens.modelling.notation import shorten

CORE = {Sum, Product, Quotient, Remainder, Abs, Min, Max, Element, Comparison, AllOf, AnyOf, Xor, Not, Table}
MAX_TABLE_ROWS = 1_000_000

IsNative = Callable[[Constraint], bool]
"""Whether a back end takes this constraint as it is."""
Demand = tuple[Constraint, bool]
"""A constraint, and whether it must hold or must fail."""


class Lowered(NamedTuple):
    value: Expression
    """A core expression, which is always defined."""
    conditions: tuple[Constraint, ...] = ()
    """Where they all hold, the original is defined and equal to `value`. A constraint has none."""


class Lowering:
    def __init__(
        self,
        domains: dict[Variable, Sequence[int]],
        bounds: Bounds,
        is_native: IsNative,
        check: Callable[[], object],
    ) -> None:
        self.domains, self.bounds, self.is_native, self.check = domains, bounds, is_native, check
        self._lowered = Fold(self._lower)
        self._asked: set[Demand] = set()
        self._given: set[Demand] = set()

    def term(self, expression: Expression) -> Lowered:
        return self._lowered[expression]

    def conjuncts(self, constraint: Expression) -> Iterator[Constraint]:
        """Core and native constraints that all hold exactly when this one does. None is given twice."""
        for part, truth in conjuncts_of(constraint, True, self._asked):
            if not truth or kind_of(part) in CORE or isinstance(part, Variable):
                yield from self._core([self.term(part).value], truth)
                continue
            terms = [self.term(term) for term in part.operands]
            yield from self._core(self._conditions(terms))
            if self.is_native(part):
                yield as_constraint(part.with_terms([term.value for term in terms]))
            elif (parts := self._decomposition(part)) is not None:
                yield from self.conjuncts(parts)
            else:
                yield self._table(part, [term.value for term in terms])

    def parts_of(self, constraint: Constraint) -> Iterator[Constraint]:
        """The conjuncts of a global constraint that was kept whole, and whose terms are in the core language."""
        self._lowered.update({term: Lowered(term) for term in constraint.operands})
        self._asked.discard((constraint, True))
        return self.conjuncts(constraint)

    def forget_conjuncts(self) -> None:
        """From now on, `conjuncts` may give again what it has given before."""
        self._asked.clear()
        self._given.clear()

    def _core(self, constraints: Iterable[Expression], truth: bool = True) -> Iterator[Constraint]:
        for constraint in constraints:
            yield from (part if holds else ~part for part, holds in conjuncts_of(constraint, truth, self._given))

    def _lower(self, node: Expression, terms: list[Lowered]) -> Lowered:
        if isinstance(node, Variable):
            return Lowered(node)
        if isinstance(node, Constant):
            return Lowered(Constant(int(node.value)) if isinstance(node.value, bool) else node)
        self.check()
        if kind_of(node) is Element:
            return self._element(terms)
        values, conditions = [term.value for term in terms], self._conditions(terms)
        if kind_of(node) not in CORE:
            # A function is one of ours, so it can be stated again over terms that need no more lowering.
            simpler = self._decomposition(node if isinstance(node, Constraint) else self._over(node, values))
            value = self._table(node, values) if simpler is None else self.term(simpler).value
        elif isinstance(node, Quotient | Remainder) and (span := self.bounds[values[1]])[0] <= 0 <= span[1]:
            divisor = values[1]
            value, conditions = type(node)([values[0], divisor + (divisor == 0)]), (*conditions, divisor != 0)
        elif (value := node.with_terms(values)) is not node and isinstance(node, Sum):  # a term may be a sum now
            value = Sum([node.constant, *(term * weight for weight, term in zip(node.weights, values))])
        if isinstance(node, Constraint):
            return Lowered(AllOf([*conditions, value]) if conditions else value)
        return Lowered(value, conditions)

    def _over(self, node: Expression, values: list[Expression]) -> Expression:
        self._lowered.update({value: Lowered(value) for value in values})
        return node.with_terms(values)

    def _conditions(self, terms: Iterable[Lowered]) -> tuple[Constraint, ...]:
        """Many become one, so that a long chain does not carry a long list."""
        conditions = tuple(dict.fromkeys(condition for term in terms for condition in term.conditions))
        return conditions if len(conditions) <= 8 else (AllOf(conditions),)

    def _element(self, terms: list[Lowered]) -> Lowered:
        *items, (index, conditions) = terms
        if not items:
            return Lowered(Constant(0), (AnyOf([]),))
        conditions += tuple((index != i) | AllOf(needed) for i, (_, needed) in enumerate(items) if needed)
        low, high = self.bounds[index]
        if low < 0 or high >= len(items):
            conditions += (index >= 0, index < len(items))
            index = Max([0, Min([index, len(items) - 1])])
        return Lowered(Element([value for value, _ in items], index), conditions)

    def _decomposition(self, node: Expression) -> Expression | None:
        return decomposition(node, self.check)

    def _table(self, node: Expression, values: list[Expression]) -> Constraint:
        """The plain meaning, tried on every value of the variables, or of the terms if that is far less."""
        by_variable = [self.domains[x] for x in node.scope]
        by_term = [self.domains[t] if isinstance(t, Variable) else self.bounds.span(t) for t in values]
        sizes = [math.prod(map(len, columns)) for columns in (by_variable, by_term)]
        if min(sizes) > MAX_TABLE_ROWS:
            raise TableLimitError(
                f"the table of {shorten(str(node))} would pass the limit of {MAX_TABLE_ROWS:,} rows. State it with "
                "built-in constraints, or as a Constraint class with a decompose() method"
            )
        exact = sizes[0] <= max(sizes[1], 20_000)
        rows: tuple[list[tuple[int, ...]], list[tuple[int, ...]]] = [], []
        for row in product(*(by_variable if exact else by_term)):
            self.check()
            rows[bool(node.evaluate(dict(zip(node.scope, row))) if exact else node.value_given(list(row)))].append(row)
        forbidden, allowed = rows
        columns = node.scope if exact else values
        return Table(columns, allowed) if len(allowed) <= len(forbidden) else ~Table(columns, forbidden)


def conjuncts_of(constraint: Expression, truth: bool, seen: set[Demand]) -> Iterator[Demand]:
    """Take `&` and `~` apart. A demand that was seen before is left out."""
    stack = [(constraint, truth)]
    while stack:
        node, truth = stack.pop()
        assert isinstance(node, Constraint)
        if (demand := (node, truth)) in seen:
            continue
        seen.add(demand)
        if kind_of(node) is Not:
            stack.append((node.operands[0], not truth))
        elif kind_of(node) is (AllOf if truth else AnyOf):
            stack += [(part, truth) for part in reversed(node.operands)]
        else:
            yield demand


def decomposition(node: Expression, check: Callable[[], object]) -> Expression | None:
    """The node's decomposition as one expression, if it has one."""
    if (parts := node.decompose()) is None:
        return None
    if isinstance(parts, Iterator):
        parts = list(_checked(parts, check))
    whole = AllOf([parts]) if isinstance(node, Constraint) else parts
    terms = set(node.operands)
    for part in bottom_up(whole, terms.__contains__):
        check()
        if isinstance(part, Variable) and part not in node.scope:
            raise ModelError(f"the decomposition of {type(node).__name__} uses {part}, which is not in its terms")
    return whole  # type: ignore[return-value]


def _checked(parts: Iterator[Any], check: Callable[[], object]) -> Iterator[Any]:
    for part in parts:
        check()
        yield part
