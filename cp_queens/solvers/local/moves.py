"""The moves that give one variable another value. Some change other variables too, to keep a constraint true."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from random import Random

from cp_queens.modelling.expressions import Constraint, Variable, kind_of
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.solvers.local.state import Assignment, Move

MAX_TRIED = 40
"""Of a domain with more values than this, a step tries only a sample."""


class Moves:
    def __init__(
        self,
        state: Assignment,
        domains: Mapping[Variable, Sequence[int]],
        constraints: Iterable[Constraint],
        chance: Random,
    ) -> None:
        self.state, self.domains, self.chance = state, domains, chance
        self.groups: dict[Variable, list[tuple[Constraint, Sequence[Variable]]]] = defaultdict(list)
        """For each variable: its constraints that say how often a value is taken, each with its variables."""
        for constraint in constraints:
            if kind_of(constraint) in (AllDifferent, Circuit, GlobalCardinality):
                terms = constraint.counted if isinstance(constraint, GlobalCardinality) else constraint.operands
                variables = [term for term in dict.fromkeys(terms) if isinstance(term, Variable)]
                for x in variables:
                    self.groups[x].append((constraint, variables))

    def values(self, x: Variable) -> list[int]:
        """The other values of x. From a wide domain, these are about 1, 2, 4, 8... places away, on both sides."""
        domain, now = self.domains[x], self.state[x]
        if len(domain) > MAX_TRIED:
            here, last = bisect_left(domain, now), len(domain) - 1
            jumps = [
                side * self.chance.randrange(2**k, 2 ** (k + 1)) for k in range(last.bit_length()) for side in (1, -1)
            ]
            domain = [domain[place] for place in sorted({min(max(here + jump, 0), last) for jump in jumps})]
        return [value for value in domain if value != now]

    def of(self, x: Variable) -> Iterator[Move]:
        """A plain change would break a permutation or a circuit that holds, so there it is the last resort."""
        all_hold = all(self.state[constraint] for constraint, _ in self.groups[x])
        for value in self.values(x):
            moves = [move for group in self.groups[x] for move in self._within(*group, x, value) if self._allowed(move)]
            yield from moves if moves and all_hold else [{x: value}, *moves]

    def _within(self, constraint: Constraint, variables: Sequence[Variable], x: Variable, value: int) -> Iterator[Move]:
        if kind_of(constraint) is Circuit and self.state[constraint] and len(variables) == len(constraint.operands):
            yield from self._reroutings(variables, x, value)
        elif holders := [y for y in variables if self.state[y] == value]:
            yield {x: value, self.chance.choice(holders): self.state[x]}

    def _reroutings(self, successors: Sequence[Variable], x: Variable, target: int) -> Iterator[Move]:
        """Tours that go from x straight to the target: one reverses a stretch (2-opt), and one moves a stretch."""
        following = [self.state[y] for y in successors]
        tour = [self.state[x]]  # it ends at the node of x
        while len(tour) < len(following):
            tour.append(following[tour[-1]])
        if target not in tour[:-1]:
            return
        at = tour.index(target)
        end = self.chance.choice([at + 1, self.chance.randrange(at + 1, len(tour))])
        for new in (tour[at::-1] + tour[at + 1 :], tour[at:end] + tour[:at] + tour[end:]):
            yield {successors[a]: b for a, b in pairwise([tour[-1], *new]) if following[a] != b}

    def _allowed(self, move: Move) -> bool:
        return all(value in self.domains[y] for y, value in move.items())
