"""Rewrites constraints into a core language in which every term is defined.

The core has the operators, `Min`, `Max`, `Element` and `Table`, and `AllDifferent` at the top level. Anything
else goes through its decomposition, or else through a table of its plain meaning.
"""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from cp_queens.modelling.constraints import AllDifferent, Predicate, Table
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Connective,
    Constant,
    Constraint,
    Expression,
    Quotient,
    Remainder,
    Sum,
    Variable,
)
from cp_queens.modelling.functions import Count, Element, Max, Min
from cp_queens.modelling.notation import shorten
from cp_queens.solvers.bounds import bounds
from cp_queens.solvers.running.deadline import Deadline

MAX_TABLE_ROWS = 1_000_000

Lowered = tuple[Expression, tuple[Constraint, ...]]
"""A total expression, and the conditions under which the original is defined and equal to it."""


def _author(node: Expression, method: str) -> type:
    return next(cls for cls in type(node).__mro__ if method in vars(cls))


def is_builtin(constraint: Constraint) -> bool:
    """False for a user's constraint, even one that inherits from ours and changes its meaning."""
    return _author(constraint, "holds").__module__.startswith("cp_queens.modelling")


def is_all_different(constraint: Constraint) -> bool:
    return _author(constraint, "holds") is AllDifferent


class Lowering:
    """With `domains` of None, users' constraints stay opaque, as `Predicate`s."""

    def __init__(self, domains: Mapping[Variable, Sequence[int]] | None, deadline: Deadline) -> None:
        self.domains, self.deadline = domains, deadline
        self._done: dict[Expression, Lowered] = {}

    def conjuncts(self, constraint: Constraint) -> Iterator[Constraint]:
        """Core constraints that all hold exactly when this one does."""
        if is_all_different(constraint):
            values, conditions = self._terms(constraint)
            yield from conditions
            unchanged = all(new is old for new, old in zip(values, constraint.operands))
            yield constraint if unchanged else AllDifferent(values)
        elif isinstance(constraint, AllOf) and is_builtin(constraint):
            for part in constraint.operands:
                yield from self.conjuncts(part)  # type: ignore[arg-type]
        else:
            stack = [self.term(constraint)[0]]
            while stack:
                if isinstance(part := stack.pop(), AllOf):
                    stack += reversed(part.operands)
                else:
                    yield part  # type: ignore[misc]

    def term(self, expression: Expression) -> Lowered:
        if isinstance(expression, Variable):
            return expression, ()
        if isinstance(expression, Constant):
            return (Constant(int(expression.value)) if isinstance(expression.value, bool) else expression), ()
        if expression not in self._done:
            self.deadline.check()
            if isinstance(expression, Constraint):
                self._done[expression] = self._constraint(expression), ()
            else:
                self._done[expression] = self._number(expression)
        return self._done[expression]

    def _terms(self, node: Expression) -> tuple[list[Expression], tuple[Constraint, ...]]:
        lowered = [self.term(term) for term in node.operands]
        conditions = dict.fromkeys(condition for _, needed in lowered for condition in needed)
        return [value for value, _ in lowered], tuple(conditions)

    def _number(self, node: Expression) -> Lowered:
        values, conditions = self._terms(node)
        match node:
            case Count():
                return Sum(value == values[-1] for value in values[:-1]), conditions
            case Sum(weights=weights, constant=constant) if conditions or _changed(node, values):
                return Sum([constant, *(value * weight for weight, value in zip(weights, values))]), conditions
            case Quotient() | Remainder() if (span := bounds(values[1]))[0] <= 0 <= span[1]:
                divisor = values[1]
                return type(node)([values[0], divisor + (divisor == 0)]), (*conditions, divisor != 0)
            case Element():
                return self._element(node)
        return rebuilt(node, values), conditions

    def _element(self, node: Element) -> Lowered:
        *items, (index, conditions) = map(self.term, node.operands)
        if not items:
            return Constant(0), (AnyOf([]),)
        conditions += tuple((index != i) | AllOf(needed) for i, (_, needed) in enumerate(items) if needed)
        low, high = bounds(index)
        if low < 0 or high >= len(items):
            conditions += (index >= 0, index < len(items))
            index = Max([0, Min([index, len(items) - 1])])
        return Element([value for value, _ in items], index), conditions

    def _constraint(self, node: Constraint) -> Expression:
        values, conditions = self._terms(node)
        if is_builtin(node) and isinstance(node, Comparison | Connective | Table):
            meaning = rebuilt(node, values)
        elif self.domains is None and (isinstance(node, Predicate) or not is_builtin(node)):
            # Guarded, so that the user's code never sees the stand-in for an undefined term.
            return Predicate(lambda ok, *values: ok and node.holds(values), [AllOf(conditions), *values])
        elif (parts := self._decomposition(node)) is not None:
            meaning = self.term(parts)[0]
        else:
            meaning = self._table(node, values)
        return AllOf([*conditions, meaning]) if conditions else meaning

    def _decomposition(self, node: Constraint) -> Constraint | None:
        inherited = not issubclass(_author(node, "decompose"), _author(node, "holds"))
        if inherited or (parts := node.decompose()) is None:
            return None
        whole = AllOf([parts])
        if strangers := set(whole.scope) - set(node.scope):
            raise ModelError(
                f"the decomposition of {type(node).__name__} uses {strangers.pop()}, which is not in its terms"
            )
        return whole

    def _table(self, node: Constraint, values: list[Expression]) -> Constraint:
        """The plain meaning, tried on every value of the variables, or of the terms if that is far less."""
        assert self.domains is not None
        by_variable = [self.domains[x] for x in node.scope]
        by_term = [self.domains[t] if isinstance(t, Variable) else _span(t) for t in values]
        sizes = [math.prod(map(len, columns)) for columns in (by_variable, by_term)]
        if min(sizes) > MAX_TABLE_ROWS:
            raise LimitError(
                f"{shorten(str(node))} has no decomposition, and its table would pass the limit of "
                f"{MAX_TABLE_ROWS:,} rows"
            )
        exact = sizes[0] <= max(sizes[1], 20_000)
        rows: tuple[list[tuple[int, ...]], list[tuple[int, ...]]] = [], []
        for row in product(*(by_variable if exact else by_term)):
            self.deadline.check()
            rows[node.evaluate(dict(zip(node.scope, row))) if exact else bool(node.holds(row))].append(row)
        forbidden, allowed = rows
        columns = node.scope if exact else values
        return Table(columns, allowed) if len(allowed) <= len(forbidden) else ~Table(columns, forbidden)


def definition(node: Expression, helper: Variable) -> list[Constraint]:
    """Constraints that hold exactly when `helper` equals a core node, for a solver that lacks that node."""
    terms = node.operands
    match node:
        case Abs():
            return definition(Max([terms[0], -terms[0]]), helper)
        case Max():
            return [*(helper >= term for term in terms), AnyOf(helper <= term for term in terms)]
        case Min():
            return [*(helper <= term for term in terms), AnyOf(helper >= term for term in terms)]
        case Element():
            return [(terms[-1] != i) | (helper == item) for i, item in enumerate(terms[:-1])]
        case Remainder():
            return [helper == terms[0] - terms[1] * Quotient(terms)]
        case Quotient():
            rest, divisor = terms[0] - helper * terms[1], terms[1]
            positive, negative = [rest >= 0, rest < divisor], [rest <= 0, rest > divisor]
            low, high = bounds(divisor)
            return positive if low > 0 else negative if high < 0 else [AllOf(positive) | AllOf(negative)]
    return [helper == node]


def helper_for(node: Expression) -> Variable:
    """A variable, of no model, that can take every value of the node."""
    return Variable(f"({node!s:.40})", _span(node), -1)


def _span(node: Expression) -> range:
    low, high = bounds(node)
    if high - low >= 2**62:
        raise LimitError(f"{shorten(str(node))} spans more than the limit of 2**62 values")
    return range(low, high + 1)


def _changed(node: Expression, values: Sequence[Expression]) -> bool:
    return any(new is not old for new, old in zip(values, node.operands))


def rebuilt(node: Expression, values: Sequence[Expression]) -> Expression:
    """The same kind of node over other terms."""
    if not _changed(node, values):
        return node
    twin = copy.copy(node)
    twin.terms = twin.operands = tuple(values)
    vars(twin).pop("scope", None)
    return twin
