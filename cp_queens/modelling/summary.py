"""A short text for an expression, in which a long sum is named and not written term by term."""

from collections import defaultdict
from collections.abc import Sequence

from cp_queens.modelling.axes import subscripts_at
from cp_queens.modelling.expressions import Connective, Constant, Expression, Sum, Variable, extent
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.notation import MAX_ITEMS, shorten
from cp_queens.modelling.variables import Declaration


def summary(expression: Expression) -> str:
    """For example, `Sum(250 terms in x[Maths, :, :]) == 1`."""
    if not isinstance(expression.terms, tuple) or not expression.operands or not extent(expression).is_printable:
        return shorten(str(expression))
    return shorten(str(Fold(_shortened)[expression]))


def _shortened(node: Expression, terms: list[Expression]) -> Expression:
    if len(terms) <= MAX_ITEMS or not isinstance(node, Sum | Connective) or not node.scope:
        return node if node._is_users else node.with_terms(terms)
    by_array: dict[Declaration | str, list[Variable]] = defaultdict(list)
    for x in node.scope:
        by_array[x.declaration or x.name].append(x)
    parts = [part if isinstance(part, str) else _part_of(part, variables) for part, variables in by_array.items()]
    named = " and ".join(parts) if len(parts) <= 2 else f"{parts[0]}, {parts[1]} and others"
    whole = Variable(f"{type(node).__name__}({len(terms):,} terms in {named})", (), -1)
    return whole + Constant(node.constant) if isinstance(node, Sum) and node.constant else whole


def _part_of(array: Declaration, variables: Sequence[Variable]) -> str:
    """The array, with each subscript that all these variables have."""
    columns = zip(*(subscripts_at(array.all_axes, x.index - array.start) for x in variables))
    shared = [column[0] if len(set(column)) == 1 else None for column in columns]
    return f"{array.name}[{', '.join(each or ':' for each in shared)}]" if any(shared) else array.name
