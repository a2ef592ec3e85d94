"""The least and the most that each term can still be. A change climbs from a variable only as far as it matters."""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

from cp_queens.modelling.expressions import Constraint, Expression, Interval, Quotient, Remainder, Variable
from cp_queens.modelling.functions import Element
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.intervals import interval
from cp_queens.propagators.store import Store

MAX_PROBED = 3
"""A term's values are tried one by one only when it has at most this many undecided variables."""


class Range(NamedTuple):
    low: int
    high: int
    is_defined: bool = True
    """Whether the term is surely defined. If it may not be, the bounds hold for the cases in which it is."""


class Intervals:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._ranges: dict[Expression, Range | None] = {}
        """None stands for a term that is surely undefined."""
        self._parents: dict[Expression, dict[int, Expression]] = {}
        """The nodes that have each node as an operand, by their places in `_ranges`."""

    def watch(self, term: Expression) -> Interval | None:
        """Follow this term from now on, and return its interval. Call it before the search."""
        for node in () if term in self._ranges else bottom_up(term, self._ranges.__contains__):
            self.store.check()
            for operand in node.operands:
                self._parents[operand][len(self._ranges)] = node
            self._ranges[node], self._parents[node] = self._range(node), {}
        return self.of(term)

    def of(self, term: Expression) -> Interval | None:
        """The interval of a watched term, or None if the term is surely undefined."""
        if isinstance(term, Variable):
            return min(domain := self.store.domains[term]), max(domain)
        self._refresh({})
        return None if (known := self._ranges[term]) is None else known[:2]

    def undecided(self, term: Expression) -> list[Variable]:
        """The term's variables that have several values left, if they are few enough to try each value."""
        found = list(islice((x for x in reversed(term.scope) if len(self.store.domains[x]) > 1), MAX_PROBED + 1))
        return found[::-1] if len(found) <= MAX_PROBED else []

    def test(self, term: Expression, variable: Variable, accepts: Callable[[int, int], bool]) -> Callable[[int], bool]:
        """A test of the variable's values: whether the interval that the term would then have is acceptable."""
        return lambda value: (known := self._probe(term, variable, value)) is not None and accepts(*known[:2])

    def _probe(self, term: Expression, variable: Variable, value: int) -> Range | None:
        self._refresh({variable: Range(value, value)})
        self.store.stale.add(variable)
        return self._ranges[term]

    def _refresh(self, supposed: dict[Variable, Range]) -> None:
        """Work out again the nodes above the variables that changed, lowest first."""
        stale, waiting, queue = self.store.stale, dict[int, Expression](), list[int]()

        def update(node: Expression, new: Range | None) -> None:
            if new != self._ranges[node]:
                self._ranges[node] = new
                for place, parent in self._parents[node].items():
                    if place not in waiting:
                        waiting[place] = parent
                        heappush(queue, place)

        if changed := [x for x in stale | supposed.keys() if x in self._ranges]:
            self.store.trail.append((stale.update, changed))  # backtracking changes them once more
        stale.clear()
        for variable in changed:
            update(variable, supposed.get(variable) or self._range(variable))
        while queue:
            node = waiting[heappop(queue)]
            update(node, self._range(node))

    def _range(self, node: Expression) -> Range | None:
        if isinstance(node, Variable):
            return Range(min(domain := self.store.domains[node]), max(domain))
        terms = [self._ranges[term] for term in node.operands]
        if terms and all(term is None or (term.low == term.high and term.is_defined) for term in terms):
            value = node.value_given([term and term.low for term in terms])
            return None if value is None else Range(value, value)
        if None in terms and not isinstance(node, Element):
            return Range(0, 0) if isinstance(node, Constraint) else None
        spans = [(0, 0) if term is None else term[:2] for term in terms]
        low, high = interval(node, spans)
        is_defined = all(term and term.is_defined for term in terms)
        if isinstance(node, Constraint):
            return Range(low if is_defined else 0, high)
        if isinstance(node, Element):
            first, last = spans[-1]
            if terms[-1] is None or last < 0 or first >= len(terms) - 1:
                return None
            is_defined &= first >= 0 and last < len(terms) - 1
        elif isinstance(node, Quotient | Remainder):
            is_defined &= not spans[1][0] <= 0 <= spans[1][1]
        return Range(low, high, is_defined)
