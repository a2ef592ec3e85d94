"""The pass that narrows the domains by propagation. It takes a form in normal form.

Each node has bounds. To revise a node is to narrow its bounds from those of its operands, and theirs from its own.
A node is revised again after a neighbour has changed, until nothing changes or the budget is used up.
Only the domains of the variables are kept. They are a part of the form, so a constraint that they decide may go.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence

from cp_queens.flat.bounds import Bounds
from cp_queens.flat.form import Check, Form, Scopes, Stated, apply_unary
from cp_queens.flat.simplify.projections import projections
from cp_queens.flat.views import MAX_LISTED, as_literal, as_view
from cp_queens.modelling.expressions import Comparison, Constraint, Expression, Interval, Variable, kind_of
from cp_queens.modelling.functions import Element
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.intervals import interval
from cp_queens.modelling.variables import as_domain

BUDGET = 6
"""The pass may look at each operand this many times, on average. `x < y` and `y < x` alone could take years."""
LEAST_BUDGET = 10_000
MAX_SWEEPS = 100


class Empty(Exception):
    """A node has no value left, so the form has no solution."""


def narrow(form: Form, check: Check) -> Form:
    """If nothing changes, this returns the form that it was given."""
    domains, constraints = dict(form.domains), list[Stated]()
    scopes, bounds = Scopes(), Bounds()
    for origin, constraint in form.constraints:
        check()
        is_small = _is_unary(constraint, scopes) and len(domains[scopes[constraint][0]]) <= MAX_LISTED
        if not is_small or apply_unary(constraint, scopes[constraint], domains, bounds) is not None:
            constraints.append(Stated(origin, constraint))
    narrowed = Form(domains, constraints, form.aliases)
    if (culprit := Propagation(narrowed, check).run()) is not None:
        return form.refuted(culprit)
    if len(constraints) == len(form.constraints) and all(domains[x] is form.domains[x] for x in domains):
        return form
    narrowed.update_aliases()
    return narrowed


def _is_unary(constraint: Constraint, scopes: Scopes) -> bool:
    """Whether the constraint is about one variable, and is more than a comparison of it with a number."""
    atom = as_literal(constraint).atom
    if isinstance(atom, Variable) or (isinstance(atom, Comparison) and isinstance(atom.operands[0], Variable)):
        return False
    return len(scopes[atom]) == 1


class Propagation:
    """It narrows the domains of the form in place."""

    def __init__(self, form: Form, check: Check) -> None:
        self.form, self.domains, self.check = form, form.domains, check
        self.spans: dict[Expression, Interval] = {x: (values[0], values[-1]) for x, values in self.domains.items()}
        self._users: dict[Expression, list[Expression]] = defaultdict(list)
        """For each node, the nodes that have it as an operand."""
        self._origins: dict[Expression, Constraint] = {}
        """Each node after its operands, with the first constraint of the model that it is a part of."""
        self._stale: set[Expression] = set()
        for origin, constraint in form.constraints:
            check()
            for node in () if constraint in self.spans else bottom_up(constraint, self.spans.__contains__):
                self._origins[node] = origin
                self.spans[node] = interval(node, [self.spans[term] for term in node.operands])
                for term in node.operands:
                    self._users[term].append(node)

    def run(self) -> Constraint | None:
        """Returns the constraint of the model at which propagation failed, if it did."""
        for origin, constraint in self.form.constraints:
            try:
                self._restrict(constraint, 1, 1)
            except Empty:
                return origin
        nodes = list(self._origins)
        budget = LEAST_BUDGET + BUDGET * sum(len(node.operands) for node in nodes)
        for _ in range(MAX_SWEEPS):
            nodes.reverse()  # two sweeps in opposite directions settle a chain, such as the tasks of one job
            for node in filter(self._stale.__contains__, nodes):
                self.check()
                try:
                    budget -= self._revise(node)
                except Empty:
                    return self._origins[node]
            if budget < 0 or not self._stale:
                break
        return None

    def _revise(self, node: Expression) -> int:
        """Returns how much work that was."""
        self._stale.remove(node)
        terms = node.operands
        spans = [self.spans[term] for term in terms]
        self._restrict(node, *interval(node, spans))
        self._stale.discard(node)
        for term, low, high in projections(node, self.spans[node], spans):
            self._restrict(term, low, high)
        return len(terms) + self._remove_values(node)

    def _remove_values(self, node: Expression) -> int:
        """Reasoning that makes holes in domains. Returns how much work that was."""
        terms, (low, high) = node.operands, self.spans[node]
        if isinstance(node, Comparison) and node.symbol == "==" and high == 0:
            return self._remove(terms[0], {self.spans[terms[1]][0]})
        if isinstance(node, Element):
            spans = (self.spans[item] for item in terms[:-1])
            return self._remove(terms[-1], {i for i, (least, most) in enumerate(spans) if most < low or least > high})
        if kind_of(node) is Table and isinstance(node, Table) and low == 1:
            return self._keep_supported(node)
        if is_all_different(node):
            return self._remove_taken(terms)
        return 0

    def _keep_supported(self, table: Table) -> int:
        """A term keeps the values that it has in a possible row."""
        rows = list(table.rows)
        for place, term in enumerate(table.operands):
            low, high = self.spans[term]
            values = self.domains[term] if isinstance(term, Variable) else range(low, high + 1)
            possible = {value for value in {row[place] for row in rows} if value in values}
            rows = [row for row in rows if row[place] in possible]
        if not rows:
            raise Empty
        for term, column in zip(table.operands, map(set, zip(*rows))):
            self._restrict(term, min(column), max(column))
            self._filter(term, column.__contains__)
        return len(table.rows) * len(table.operands) // 10

    def _remove_taken(self, terms: Sequence[Expression]) -> int:
        """In an `AllDifferent`, the value of a fixed term is removed from the others."""
        fixed = [low for low, high in map(self.spans.__getitem__, terms) if low == high]
        if len(taken := set(fixed)) < len(fixed):
            raise Empty
        open_terms = [term for term in terms if self.spans[term][0] < self.spans[term][1]]
        return sum(self._remove(term, taken) for term in open_terms)

    def _remove(self, term: Expression, values: set[int]) -> int:
        if not values:
            return 0
        low, high = self.spans[term]
        while low in values:
            low += 1
        while high in values:
            high -= 1
        self._restrict(term, low, high)
        return self._filter(term, lambda value: value not in values)

    def _filter(self, term: Expression, keeps: Callable[[int], bool]) -> int:
        """Only a view of a variable with a short domain can get holes."""
        view = as_view(term)
        if view is None or not isinstance(x := view.term, Variable) or len(values := self.domains[x]) > MAX_LISTED:
            return 0
        kept = [value for value in values if keeps(view.scale * value + view.offset)]
        if len(kept) < len(values):
            self._assign(x, kept and as_domain(kept, x.name))
        return len(values) // 10

    def _restrict(self, node: Expression, low: int, high: int) -> None:
        least, most = self.spans[node]
        if low <= least and most <= high:
            return
        if isinstance(node, Variable):
            values = self.domains[node]
            return self._assign(node, values[bisect_left(values, low) : bisect_right(values, high)])
        low, high = max(low, least), min(high, most)
        if low > high:
            raise Empty
        self.spans[node] = low, high
        self._stale.add(node)
        self._stale.update(self._users[node])

    def _assign(self, x: Variable, values: Sequence[int]) -> None:
        if not values:
            raise Empty
        self.domains[x], self.spans[x] = values, (values[0], values[-1])
        self._stale.update(self._users[x])
