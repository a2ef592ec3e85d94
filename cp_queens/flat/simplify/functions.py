"""The normal form of the functions and of tables. The operands that are given are in normal form already."""

from collections.abc import Sequence

from cp_queens.flat.simplify.logic import all_of, any_of
from cp_queens.flat.simplify.sharing import FALSE, TRUE, SharedNodes
from cp_queens.flat.simplify.sums import collected, comparison, total
from cp_queens.modelling.expressions import Abs, Constraint, Expression, Product, Quotient, Remainder, Variable
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.table import Table

Terms = Sequence[Expression]


def product(nodes: SharedNodes, terms: Terms) -> Expression:
    for factor, other in (terms, terms[::-1]):
        if (value := nodes.fixed_value(factor)) is not None:
            return total(nodes, collected(nodes, [(value, other)]))
    if all(isinstance(term, Constraint) for term in terms):
        return all_of(nodes, terms)
    return nodes.node(Product, nodes.in_order(terms))


def quotient(nodes: SharedNodes, terms: Terms) -> Expression:
    return terms[0] if nodes.fixed_value(terms[1]) == 1 else nodes.node(Quotient, terms)


def remainder(nodes: SharedNodes, terms: Terms) -> Expression:
    (low, high), (least_divisor, _) = (nodes.spans[term] for term in terms)
    return terms[0] if low >= 0 and high < least_divisor else nodes.node(Remainder, terms)


def absolute(nodes: SharedNodes, terms: Terms) -> Expression:
    """`abs(y - x)` is `abs(x - y)`."""
    (term,) = terms
    low, high = nodes.spans[term]
    opposite = collected(nodes, [(-1, term)])
    if low >= 0 or high <= 0:
        return term if low >= 0 else total(nodes, opposite)
    return nodes.node(Abs, [total(nodes, opposite) if next(iter(opposite.weights.values())) > 0 else term])


def maximum(nodes: SharedNodes, terms: Terms) -> Expression:
    """A term that can never pass the term with the highest lower bound is left out."""
    leader = max(terms, key=lambda term: nodes.spans[term])
    rivals = [term for term in terms if term is leader or nodes.spans[term][1] > nodes.spans[leader][0]]
    if all(isinstance(term, Constraint) for term in rivals):
        return any_of(nodes, rivals)
    return _extremum(nodes, Max, rivals)


def minimum(nodes: SharedNodes, terms: Terms) -> Expression:
    leader = min(terms, key=lambda term: nodes.spans[term][::-1])
    rivals = [term for term in terms if term is leader or nodes.spans[term][0] < nodes.spans[leader][1]]
    if all(isinstance(term, Constraint) for term in rivals):
        return all_of(nodes, rivals)
    return _extremum(nodes, Min, rivals)


def _extremum(nodes: SharedNodes, kind: type[Min | Max], terms: Terms) -> Expression:
    distinct = nodes.in_order(list(set(terms)))
    return distinct[0] if len(distinct) == 1 else nodes.node(kind, distinct)


def element(nodes: SharedNodes, terms: Terms) -> Expression:
    """An item that the index cannot reach is dropped. If later items remain, a reachable one takes its place."""
    *items, index = terms
    first, last = nodes.spans[index]
    reachable = items[first : last + 1]
    if all(item is reachable[0] for item in reachable):
        return reachable[0]
    if len(reachable) == 2 and (choice := _if_then_else(nodes, index, *reachable)) is not None:
        return choice
    return nodes.node(Element, [*[reachable[0]] * first, *reachable, index])


def _if_then_else(nodes: SharedNodes, index: Expression, first: Expression, second: Expression) -> Expression | None:
    """A choice between two numbers is linear in the index. A choice between two booleans is two clauses."""
    place = nodes.spans[index][0]
    a, b = nodes.fixed_value(first), nodes.fixed_value(second)
    if a is not None and b is not None:
        return total(nodes, collected(nodes, [(b - a, index)], a - (b - a) * place))
    if not all(nodes.spans[item][0] >= 0 and nodes.spans[item][1] <= 1 for item in (first, second)):
        return None
    takes_first = comparison(nodes, index, "<=", nodes.constant(place))
    holds_first, holds_second = (comparison(nodes, item, ">", nodes.constant(0)) for item in (first, second))
    takes_second = nodes.negation(takes_first)
    if holds_first is TRUE or holds_second is TRUE:
        return any_of(nodes, [takes_first, holds_second] if holds_first is TRUE else [takes_second, holds_first])
    if holds_first is FALSE or holds_second is FALSE:
        return all_of(nodes, [takes_second, holds_second] if holds_first is FALSE else [takes_first, holds_first])
    return all_of(nodes, [any_of(nodes, [takes_second, holds_first]), any_of(nodes, [takes_first, holds_second])])


def table(nodes: SharedNodes, given: Table, terms: Terms) -> Constraint:
    """The rows that the bounds and the domains allow, without the columns that are fixed."""
    rows = given.rows
    for place, term in enumerate(terms):
        low, high = nodes.spans[term]
        values = nodes.domains[term] if isinstance(term, Variable) else range(low, high + 1)
        if gone := {value for value in {row[place] for row in rows} if value not in values}:
            rows = frozenset(row for row in rows if row[place] not in gone)
    places = [place for place, term in enumerate(terms) if nodes.fixed_value(term) is None]
    if not rows or not places:
        return TRUE if rows else FALSE
    if len(places) < len(terms):
        rows = frozenset(tuple(row[place] for place in places) for row in rows)
    columns = [terms[place] for place in places]
    return nodes.node(Table, columns, (0, 1), rows=rows, patterns=(), _labels=(None,) * len(columns))
