"""Rewrites constraints without their helper variables, so that a solver can search for what they forbid."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import (
    AllOf,
    AnyOf,
    Comparison,
    Constraint,
    Expression,
    Sum,
    Variable,
    as_expression,
)
from cp_queens.modelling.graph import Fold

MAX_CASES = 20_000
"""The most copies of constraints that may be made for the values of helpers."""


class TooManyCasesError(LimitError):
    pass


def substitution(values: Mapping[Variable, Expression | int]) -> Fold[Any]:
    """For an expression, the same with these values or terms in place of the variables."""

    def replaced(node: Expression, terms: list[Expression]) -> Expression:
        if not isinstance(node, Variable):
            return node.with_terms(terms) if terms else node
        if node not in values:
            return node
        value = as_expression(values[node])
        return value == 1 if isinstance(node, Constraint) else value

    return Fold(replaced)


def conjuncts(constraints: Iterable[Constraint]) -> Iterator[Constraint]:
    """The constraints, with `a & b` taken as two."""
    waiting, seen = list[Any](constraints), set[Expression]()
    while waiting:
        if type(constraint := waiting.pop()) is not AllOf:
            yield constraint
        elif constraint not in seen:
            seen.add(constraint)
            waiting += constraint.operands


def within(term: Expression, values: Sequence[int]) -> Constraint:
    """The term has one of the values, which are in rising order."""
    if values[-1] - values[0] + 1 == len(values):
        return AllOf(term >= values[0], term <= values[-1])
    return term.isin(values)


def without_helpers(constraints: Iterable[Constraint], kept: Collection[Variable]) -> list[Constraint]:
    """Constraints on the kept variables. They hold just when the others have values that meet the given constraints.

    A helper that an equation defines is replaced by its definition. Any other is replaced by each of its values.
    """
    copies, total = dict.fromkeys(conjuncts(constraints), 1), 0
    while helpers := {x: None for each in copies for x in each.scope if x not in kept}:
        if definition := next((found for each in copies for found in _definitions(each, helpers)), None):
            equation, helper, term = definition
            del copies[equation]
            replaced = substitution({helper: term})
            copies = {replaced[each] if helper in each.scope else each: count for each, count in copies.items()}
            copies[within(term, helper.domain)] = 1
            continue
        helper = min(helpers, key=lambda x: len(x.domain))
        users = [each for each in copies if helper in each.scope]
        count = len(helper.domain) * sum(map(copies.pop, users))
        if (total := total + count) > MAX_CASES:
            raise TooManyCasesError(f"{helper} and the other helper variables have too many values")
        cases = (substitution({helper: value}) for value in helper.domain)
        copies[AnyOf(AllOf(case[each] for each in users) for case in cases)] = count
    return list(copies)


def _definitions(rule: Constraint, helpers: Collection[Variable]) -> Iterator[tuple[Constraint, Variable, Expression]]:
    """If the rule is an equation, each helper that it can be solved for, with the term that the helper equals."""
    if not (isinstance(rule, Comparison) and rule.symbol == "=="):
        return
    zero = Sum(rule.operands[0], -rule.operands[1])
    terms = list(zip(zero.weights, zero.operands))
    for i, (weight, x) in enumerate(terms):
        if isinstance(x, Variable) and x in helpers and abs(weight) == 1:
            rest = Sum(factor * term for factor, term in terms[:i] + terms[i + 1 :]) + zero.constant
            if x not in rest.scope:
                yield rule, x, rest * -weight
