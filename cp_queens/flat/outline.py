"""A model before its large decompositions are made, and what those will hold.

A back end knows how large a comparison or a gate is in its own translation. With the numbers from here, it can refuse
a model that is too large before the long work begins. A part that the bounds decide, or that is shared with another,
is left out.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.flat.bounds import Bounds
from cp_queens.flat.form import Check, Domains
from cp_queens.modelling.containers import flatten
from cp_queens.modelling.expressions import Constraint, Expression, Variable
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.regular import Regular

DECOMPOSED_LAST = (Cumulative, NoOverlap, Regular)
"""Their decompositions are much larger than they are. So the passes and a back end's limit see them whole first."""


class Piece(NamedTuple):
    """What a decomposition has for two tasks, or for one arc of an automaton."""

    gates: int
    """Each gives a literal for the conjunction of two others."""
    comparisons: int = 0
    """They compare the same two variables."""
    overlap: int = 0
    """For so many values of either variable, the other variable decides whether a comparison holds."""
    longest: int = 0
    """The number of values in the longer domain."""


class Outline:
    def __init__(self, waiting: Sequence[Constraint], domains: Domains, bounds: Bounds, check: Check) -> None:
        """`waiting` has the constraints that are to be decomposed."""
        self.waiting, self.domains, self.bounds, self.check = deque(waiting), domains, bounds, check
        self._schedules: dict[Expression, set[Constraint]] = defaultdict(set)
        self._first_terms: set[Expression] = set()

    def pieces(self) -> Iterator[tuple[Piece, int]]:
        """Each piece, with the number of times that it is there. No constraint is waiting after that."""
        schedules, first_terms = self._schedules, self._first_terms
        while self.waiting:
            constraint = self.waiting.popleft()
            self.check()
            next(flatten([constraint.decompose()]), None)  # this refuses a decomposition that has too many parts
            if isinstance(constraint, Cumulative | NoOverlap):
                yield from self._pairs(constraint, schedules).items()
            elif isinstance(constraint, Regular) and first_terms.isdisjoint(constraint.operands[:1]):
                first_terms.update(constraint.operands[:1])  # automata that begin alike may share their gates
                yield Piece(gates=1), self._arcs(constraint)

    def _pairs(self, tasks: Cumulative | NoOverlap, schedules: dict[Expression, set[Constraint]]) -> Counter[Piece]:
        """The starts of each two tasks are compared. `schedules` has the earlier constraints on each start."""
        bounds = self.bounds
        if tasks.constants() or not (isinstance(tasks, Cumulative) or self._has_free_starts(tasks)):
            return Counter()
        places = {
            start: place
            for place, (start, lasts) in enumerate(zip(tasks.starts, tasks.durations))
            if isinstance(start, Variable) and self._is_interval(start) and not lasts.operands and bounds[lasts][0] > 0
            if max(bounds.magnitude[start], bounds.magnitude[lasts]) < 2**60
        }
        low, high = (np.array([self.domains[x][end] for x in places], dtype=int) for end in (0, -1))
        durations = np.array([bounds[tasks.durations[i]][1] for i in places.values()], dtype=int)
        overlap = np.minimum.outer(high, high) - np.maximum.outer(low, low) - np.maximum.outer(durations, durations)
        is_counted = np.triu(overlap > 0, 1) & _new_pairs(tasks, list(places), schedules)
        gates, comparisons = np.zeros_like(overlap), np.full_like(overlap, 2)
        if isinstance(tasks, Cumulative):  # for each of the two that has a demand: does it run when the other starts?
            has_demand = np.array([bounds[tasks.demands[i]][0] > 0 for i in places.values()], dtype=int)
            gates = np.add.outer(has_demand, has_demand)
            comparisons, is_counted = 2 * gates, is_counted & (gates > 0)
        longest = np.maximum.outer(high - low, high - low) + 1
        sizes = Counter(zip(*(each[is_counted].tolist() for each in (gates, comparisons, overlap, longest))))
        return Counter({Piece(*size): times for size, times in sizes.items()})

    def _has_free_starts(self, tasks: Cumulative | NoOverlap) -> bool:
        """A fixed task would narrow the starts of the others, and so make their comparisons smaller."""
        scopes = {frozenset(start.scope) for start in tasks.starts}
        return len(scopes) == len(tasks.starts) and all(scopes)

    def _is_interval(self, x: Variable) -> bool:
        values = self.domains[x]
        return 1 < len(values) > values[-1] - values[0]

    def _arcs(self, automaton: Regular) -> int:
        """How many arcs can be taken, over all the steps at which the state and the value are both open."""
        arcs, states = 0, {0}
        for term in automaton.operands if automaton.is_deterministic else ():
            if not isinstance(term, Variable):
                break
            domain = self.domains[term]
            targets = [following for state, value, following in automaton.arcs if state in states and value in domain]
            if len(states) > 1 and len(domain) > 1:
                arcs += len(targets)
            states = set(targets)
        return arcs


def _new_pairs(
    tasks: Constraint, starts: Sequence[Expression], schedules: dict[Expression, set[Constraint]]
) -> NDArray[np.bool_]:
    """For each two starts, whether no earlier constraint has both."""
    places = defaultdict(list)
    for place, start in enumerate(starts):
        for earlier in schedules[start]:
            places[earlier].append(place)
        schedules[start].add(tasks)
    is_new = np.ones((len(starts), len(starts)), dtype=bool)
    for shared in places.values():
        is_new[np.ix_(shared, shared)] = False
    return is_new
