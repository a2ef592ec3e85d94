"""Common subexpressions: each node is made once, however often it is asked for."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

from cp_queens.flat.form import Domains
from cp_queens.modelling.expressions import AllOf, AnyOf, Constant, Constraint, Expression, Interval, Not
from cp_queens.modelling.intervals import interval

Node = TypeVar("Node", bound=Expression)

TRUE: Constraint = AllOf([])
FALSE: Constraint = AnyOf([])


class SharedNodes:
    """Equal nodes are one object here. So a back end, which remembers nodes by identity, translates each one once."""

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        self.spans: dict[Expression, Interval] = {x: (values[0], values[-1]) for x, values in domains.items()}
        """The bounds of each node, from the domains."""
        self.spans |= {TRUE: (1, 1), FALSE: (0, 0)}
        self.ranks: dict[Expression, int] = {node: rank for rank, node in enumerate(self.spans)}
        """A number for each node. Operands are sorted by it where their order means nothing."""
        self._known: dict[tuple[object, ...], Expression] = {}

    def node(
        self, kind: type[Node], operands: Sequence[Expression], span: Interval | None = None, **attributes: Hashable
    ) -> Node:
        """The one node of this kind with these operands and attributes. A caller that knows its bounds gives them."""
        key = (kind.__name__, *map(self.ranks.__getitem__, operands), *attributes.values())
        if not isinstance(node := self._known.get(key), kind):
            node = self._known[key] = object.__new__(kind)  # the constructors check users' input, which takes time
            node.terms = node.operands = tuple(operands)
            vars(node).update(attributes)
            self.add(node, span)
        return node

    def add(self, node: Expression, span: Interval | None = None) -> None:
        self.ranks[node] = len(self.ranks)
        self.spans[node] = span or interval(node, [self.spans[term] for term in node.operands])

    def constant(self, value: int) -> Constant:
        return self.node(Constant, (), (value, value), value=value, label=None)

    def negation(self, constraint: Constraint) -> Constraint:
        if constraint is TRUE or constraint is FALSE:
            return FALSE if constraint is TRUE else TRUE
        if isinstance(constraint, Not) and isinstance(inner := constraint.operands[0], Constraint):
            return inner
        return self.node(Not, (constraint,), (0, 1))

    def literal(self, constraint: Constraint, truth: bool) -> Constraint:
        return constraint if truth else self.negation(constraint)

    def in_order(self, nodes: Sequence[Node]) -> list[Node]:
        return sorted(nodes, key=self.ranks.__getitem__)

    def fixed_value(self, node: Expression) -> int | None:
        low, high = self.spans[node]
        return low if low == high else None
