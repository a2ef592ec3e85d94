"""Weighted min-conflicts, for any model. Read this file first.

Each step takes a variable of a violated constraint, and makes its move that leaves the fewest conflicts (Minton and
others, 1992). Where no move helps, the constraint gains weight, until breaking others is cheaper (Morris, 1993).
An objective is one more constraint: the cost must stay under a ceiling, which falls with each solution.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from random import Random

from cp_queens.modelling.expressions import AllOf, Constraint, Expression, Variable, extent, kind_of
from cp_queens.modelling.functions import Max, Min
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.intervals import outer_interval
from cp_queens.modelling.linear import linear
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.local.moves import MAX_TRIED, Moves
from cp_queens.solvers.local.state import Assignment, Move

NOISE = 0.003
"""The share of steps that set a random value. They lead out of places where weights do not help."""
PATIENCE = 200_000
"""Without a time limit, the search ends when it has tried this many moves without progress."""
MAX_FILTERED = 10_000


class MinConflicts:
    def __init__(self, model: Model, seed: int, deadline: Deadline) -> None:
        self.variables, self.deadline, self.chance = model.variables, deadline, Random(seed)
        self.domains = {x: x.domain for x in model.variables}
        constraints = [each for each in _conjuncts(model.without_objective()) if not self._narrows(each)]
        start = {x: self._first_value(x, model.hint.get(x)) for x in model.variables}
        self.costs = [] if model.cost is None else _costs(model.cost)
        self.lowest, highest = (0, 0) if model.cost is None else Fold(outer_interval)[model.cost]
        self.ceiling = Variable("ceiling", (), -1)
        constraints += [cost <= self.ceiling for cost in self.costs]
        self.state = Assignment({**start, self.ceiling: highest}, constraints, deadline.check)
        self.moves = Moves(self.state, self.domains, constraints, self.chance)
        self.tried = 0

    def solutions(self, most_moves: int) -> Iterator[list[int]]:
        """Ever better solutions, or just one if there is no objective. The end of this search proves nothing."""
        state, patience = self.state, self._patience()
        fewest, last_progress = math.inf, 0
        while True:
            if not state.violated:
                yield [state[x] for x in self.variables]
                if self._cost() <= self.lowest:
                    return
                state.make({self.ceiling: self._cost() - 1})
                fewest = math.inf
            if len(state.violated) < fewest:
                fewest, last_progress = len(state.violated), self.tried
            if self.tried >= min(most_moves, last_progress + patience):
                return
            self.step()
            self.deadline.stats["steps"] = self.tried

    def step(self) -> None:
        state, chance = self.state, self.chance
        constraint = chance.choice(list(state.violated))
        culprits = [x for x in state.culprits(constraint) if len(self.domains.get(x, ())) > 1]
        if not culprits or chance.random() < NOISE:
            self._wander(culprits)
            return
        moves = list(self.moves.of(chance.choice(culprits)))
        (conflicts, _), _, best = min((self.score(move), chance.random(), move) for move in moves)
        is_stuck = conflicts >= state.conflicts
        if conflicts <= state.conflicts:
            state.make(best)
        if is_stuck and not constraint.value:
            state.add_weight(constraint, 1)

    def score(self, move: Move) -> tuple[int, int]:
        """The conflicts that a move would leave; and, to choose among solutions, the cost."""
        self._count_move()
        changes = self.state.make(move)
        score = self.state.conflicts, 0 if self.state.violated else self._cost()
        self.state.undo(changes)
        return score

    def _first_value(self, x: Variable, hint: int | None) -> int:
        """Wide domains are often times or amounts, where a value near 0 is a better start than a random one."""
        domain = self.domains[x]
        if hint is not None and hint in domain:
            return hint
        if len(domain) > MAX_TRIED:
            return domain[min(bisect_left(domain, 0), len(domain) - 1)]
        return self.chance.choice(domain)

    def _wander(self, culprits: Sequence[Variable]) -> None:
        self._count_move()
        if variables := culprits or self.variables:
            x = self.chance.choice(variables)
            self.state.make({x: self.chance.choice(self.moves.values(x) or self.domains[x])})

    def _count_move(self) -> None:
        self.deadline.check()
        self.tried += 1

    def _cost(self) -> int:
        return max((self.state[cost] for cost in self.costs), default=0)

    def _patience(self) -> float:
        """A tiny model needs little: by then the search has tried each assignment many times."""
        assignments = 1
        for domain in self.domains.values():
            assignments = min(assignments * len(domain), 2**64)
        return min(1000 + 20 * assignments, math.inf if self.deadline.is_limited else PATIENCE)

    def _narrows(self, constraint: Constraint) -> bool:
        """Apply a constraint on one variable to its domain, unless that is wide or would become empty."""
        self.deadline.check()
        if extent(constraint).is_large or len(constraint.scope) != 1:
            return False
        (x,) = constraint.scope
        left = len(self.domains[x]) <= MAX_FILTERED and [v for v in self.domains[x] if constraint.evaluate({x: v})]
        self.domains[x] = left or self.domains[x]
        return bool(left)


def _conjuncts(model: Model) -> list[Constraint]:
    """The constraints, with each `a & b` taken apart, so that each part has its own weight."""
    found, seen = list[Expression](model.constraints), set[Expression](model.constraints)
    for constraint in found:
        if kind_of(constraint) is AllOf:
            found += [part for part in constraint.operands if part not in seen]
            seen.update(constraint.operands)
    return [each for each in found if isinstance(each, Constraint) and kind_of(each) is not AllOf]


def _costs(cost: Expression) -> list[Expression]:
    """Terms whose largest is the cost. If each has its own ceiling, lowering any one of them is progress."""
    weights, constant = linear(cost)
    if len(weights) == 1:
        ((term, weight),) = weights.items()
        if kind_of(term) is (Max if weight > 0 else Min):
            return [weight * each + constant for each in term.operands]
    return [cost]
