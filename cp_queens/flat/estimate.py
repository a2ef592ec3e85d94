"""Refuses a model that is too large for a back end, before the work of translating it.

The estimate counts the pieces that any translation has, and the back end's `Sizes` say how large each is at least. A
piece that may be simplified, or shared with another, counts as nothing. So a model that fits is never refused.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any

import numpy as np

from cp_queens.flat.lowering import IsNative
from cp_queens.flat.model import FlatModel
from cp_queens.flat.sizes import Sizes
from cp_queens.modelling.containers import flatten
from cp_queens.modelling.expressions import Comparison, Constraint, Expression, Product, Sum, Variable, kind_of
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.globals.tasks import Tasks
from cp_queens.modelling.linear import linear_constraint
from cp_queens.modelling.model import Model

GROWING = (Cumulative, NoOverlap, Regular)
"""Their decompositions are much larger than they are, so they are estimated before they are decomposed."""
NARROW = 16
"""A comparison of variables with at most this many values is translated almost as quickly as it is estimated."""


def flattened(model: Model, is_native: IsNative, check: Callable[[], object], sizes: Sizes) -> FlatModel:
    """The flat model. Raises `LimitError` if its translation is sure to pass the limit."""
    postponed = []

    def stays_whole(constraint: Constraint) -> bool:
        if (native := is_native(constraint)) or not _is_growing(constraint):
            return native
        postponed.append(constraint)
        return True

    outline = FlatModel(model, stays_whole, check)
    posted = [each.constraint for each in outline.constraints]
    growing = [each for each in posted if kind_of(each) in GROWING and not is_native(each)]
    others = [each for each in posted if kind_of(each) not in GROWING]
    Estimate(outline, sizes, check).require_fit([*growing, *others, *([] if outline.cost is None else [outline.cost])])
    return FlatModel(model, is_native, check) if postponed else outline


def _is_growing(constraint: Constraint) -> bool:
    """A `NoOverlap` with a fixed task narrows the starts of the others, so the estimate needs its decomposition."""
    if isinstance(constraint, Tasks) and constraint.constants():  # optional tasks, or setups
        return False
    if kind_of(constraint) is NoOverlap and isinstance(constraint, NoOverlap):
        scopes = {frozenset(start.scope) for start in constraint.starts}
        return len(scopes) == len(constraint.starts) and all(scopes)
    return kind_of(constraint) in GROWING


class Estimate:
    def __init__(self, flat: FlatModel, sizes: Sizes, check: Callable[[], object]) -> None:
        self.domains: dict[Any, Any] = flat.domains
        self.flat, self.sizes, self.check = flat, sizes, check
        self._visited: set[Expression] = set()
        self._counted: set[object] = set()
        """Sums of the same variables, and automata that begin at the same variable, may share their translation."""
        self._schedules: dict[Expression, set[Expression]] = defaultdict(set)
        """For the start of a task, the constraints that compare it with the starts of their other tasks."""

    def require_fit(self, nodes: Iterable[Expression]) -> None:
        if any(total > self.sizes.limit for total in accumulate(self.pieces(nodes))):
            raise self.sizes.refusal()

    def pieces(self, nodes: Iterable[Expression]) -> Iterator[int]:
        """The least size of these top-level constraints and objectives, in parts."""
        for node in nodes:
            self.check()
            if kind_of(node) in GROWING and isinstance(node, GROWING):
                next(flatten([node.decompose()]), None)  # this refuses a decomposition that has too many parts
                yield self._automaton(node) if isinstance(node, Regular) else self._schedule(node)
            elif kind_of(node) is Table and isinstance(node, Table):
                yield self._table(node)
            else:
                yield from self._arithmetic(node)

    def _is_open(self, term: Expression) -> bool:
        """Whether the term is a variable with more than one value."""
        return isinstance(term, Variable) and len(self.domains[term]) > 1

    def _is_interval(self, term: Expression) -> bool:
        return self._is_open(term) and len(values := self.domains[term]) > values[-1] - values[0]

    # Global constraints

    def _schedule(self, constraint: Cumulative | NoOverlap) -> int:
        """The starts of each two tasks are compared."""
        bounds, is_cumulative = self.flat.bounds, isinstance(constraint, Cumulative)
        tasks = {
            start: place
            for place, (start, lasts) in enumerate(zip(constraint.starts, constraint.durations))
            if self._is_interval(start) and not lasts.operands and bounds[lasts][0] > 0
            if max(bounds.magnitude[start], bounds.magnitude[lasts]) < 2**60
        }
        low, high = (np.array([self.domains[x][end] for x in tasks], dtype=int) for end in (0, -1))
        lasts = np.array([bounds[constraint.durations[i]][1] for i in tasks.values()], dtype=int)
        overlap = np.minimum.outer(high, high) - np.maximum.outer(low, low) - np.maximum.outer(lasts, lasts)
        is_counted = np.triu(overlap > 0, 1) & self._new_pairs(constraint, list(tasks))
        if isinstance(constraint, Cumulative) and not self.sizes.translates_unused_terms:
            uses = np.array([bounds[constraint.demands[i]][0] > 0 for i in tasks.values()], dtype=bool)
            is_counted &= np.logical_or.outer(uses, uses)
        longest = np.maximum.outer(high - low, high - low) + 1
        pairs = Counter(zip(overlap[is_counted].tolist(), longest[is_counted].tolist()))
        count, gate = (4, self.sizes.gate) if is_cumulative else (2, 0)
        return sum(times * (self.sizes.comparisons(count, *pair) + gate) for pair, times in pairs.items())

    def _new_pairs(self, constraint: Constraint, starts: list[Expression]) -> Any:
        """For each two starts, whether no earlier constraint has both."""
        places = defaultdict(list)
        for place, start in enumerate(starts):
            for earlier in self._schedules[start]:
                places[earlier].append(place)
            self._schedules[start].add(constraint)
        is_new = np.ones((len(starts), len(starts)), dtype=bool)
        for shared in places.values():
            is_new[np.ix_(shared, shared)] = False
        return is_new

    def _automaton(self, automaton: Regular) -> int:
        """There is a gate for each arc that can be taken at each step."""
        if not (automaton.operands and automaton.is_deterministic and self._is_first(automaton.operands[0])):
            return 0
        gates, states = 0, {0}
        for term in automaton.operands:
            if not isinstance(term, Variable):
                break
            domain = self.domains[term]
            targets = [following for state, value, following in automaton.arcs if state in states and value in domain]
            gates += len(targets) if len(states) > 1 and len(domain) > 1 else 0
            states = set(targets)
        return gates * self.sizes.gate

    def _table(self, table: Table) -> int:
        terms = table.operands
        if len(set(terms)) < len(terms) or not all(map(self._is_open, terms)):
            return 0
        domains = [each if isinstance(each := self.domains[x], range) else set(each) for x in terms]
        rows = sum(all(value in domain for value, domain in zip(row, domains)) for row in table.rows)
        return rows * self.sizes.row(len(terms))

    def _is_first(self, key: object) -> bool:
        is_first = key not in self._counted
        self._counted.add(key)
        return is_first

    # Arithmetic

    def _arithmetic(self, root: Expression) -> Iterator[int]:
        stack, scopes = [root], self.flat.scopes
        while stack:
            if not (node := stack.pop()).operands or node in self._visited:
                continue
            self._visited.add(node)
            terms = node.operands
            stack += [term for term, weight in zip(terms, node.weights) if weight] if isinstance(node, Sum) else terms
            if isinstance(node, Product) and all(map(self._is_interval, terms)):
                yield self.sizes.product([len(self.domains[x]) for x in terms])
            elif isinstance(node, Comparison) and any(len(self.domains[x]) > NARROW for x in scopes[node]):
                yield self._comparison(node)

    def _comparison(self, comparison: Comparison) -> int:
        weights, low, high, _ = linear_constraint(comparison)
        if len(weights) < 2 or not all(map(self._is_interval, weights)):
            return 0
        ends = [sorted(weight * self.domains[x][end] for end in (0, -1)) for x, weight in weights.items()]
        least, most = map(sum, zip(*ends))
        bound = high if isinstance(high, int) else int(low)
        lengths = [len(self.domains[x]) for x in weights]
        overlap = min(bound - least, most - bound, *lengths) - 1
        if overlap <= 0 or not self._is_first(frozenset(weights)):
            return 0
        if len(weights) > 2:
            return self.sizes.addition(lengths, most - least)
        x, y = weights
        is_plain = abs(weights[x]) == abs(weights[y]) == 1 and self._schedules[x].isdisjoint(self._schedules[y])
        return self.sizes.comparisons(1, overlap, max(lengths)) if is_plain else 0
