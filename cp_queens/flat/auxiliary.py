"""Helper variables, for a back end that lacks some node of the core language. The node's operands fix its helper."""

from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.expressions import Abs, AllOf, AnyOf, Constraint, Expression, Quotient, Remainder, Variable
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.table import Table


def helper_variable(node: Expression, bounds: Bounds, index: int = -1) -> tuple[Variable, list[Constraint]]:
    """A new variable, and the constraints that hold exactly when it equals the node."""
    helper = Variable("helper", bounds.span(node), index)
    return helper, _equations(node, helper, bounds)


def _equations(node: Expression, helper: Variable, bounds: Bounds) -> list[Constraint]:
    terms = node.operands
    match node:
        case Abs():
            return _equations(Max([terms[0], -terms[0]]), helper, bounds)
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
            low, high = bounds[divisor]
            return positive if low > 0 else negative if high < 0 else [AllOf(positive) | AllOf(negative)]
    return [helper == node]


def possible_rows(table: Table, bounds: Bounds) -> list[tuple[int, ...]]:
    spans = [bounds[term] for term in table.operands]
    return sorted(row for row in table.rows if all(low <= v <= high for v, (low, high) in zip(row, spans)))


def some_row(table: Table, bounds: Bounds) -> Constraint:
    """A table in comparisons and connectives."""
    rows = possible_rows(table, bounds)
    cells = [{value: term == value for value in {row[i] for row in rows}} for i, term in enumerate(table.operands)]
    return AnyOf(AllOf(cell[value] for cell, value in zip(cells, row)) for row in rows)
