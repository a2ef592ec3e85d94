"""The objective, written out. It takes constraints in normal form.

Many models say `total == a + 2*b + c`, and minimise `total`. A solver that reasons about the terms of its objective,
as with a linear relaxation or with cores, needs to see that sum.
"""

from collections.abc import Iterable

from cp_queens.flat.views import as_view
from cp_queens.modelling.expressions import Comparison, Expression, Sum, Variable
from cp_queens.modelling.linear import linear_constraint


def expanded(cost: Expression, constraints: Iterable[Expression]) -> Expression:
    """If the cost is a view of a variable, the longest sum that an equation gives for it. Otherwise the cost itself."""
    if (view := as_view(cost)) is None or not isinstance(x := view.term, Variable):
        return cost
    equations = [
        linear_constraint(each)
        for each in constraints
        if isinstance(each, Comparison) and each.symbol == "==" and any(term is x for term in each.operands[0].operands)
    ]
    defining = [each for each in equations if len(each.weights) > 2 and abs(each.weights.get(x, 0)) == 1]
    if not defining:
        return cost
    weights, value, _, _ = max(defining, key=lambda each: len(each.weights))
    factor = view.scale * weights.pop(x)
    return Sum.weighted(
        ((-factor * weight, term) for term, weight in weights.items()), view.offset + factor * int(value)
    )
