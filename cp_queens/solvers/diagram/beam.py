"""A sweep that keeps only a random part of each wide layer, for an estimate of the count.

The weight of a state that is kept is divided by its chance to be kept. So the mean of many runs is the count, whatever
the chances are (Horvitz and Thompson, 1952; Chen, 1992). Good chances only make the runs differ less.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.diagram.kernels import look_up_all
from cp_queens.solvers.diagram.plan import Plan
from cp_queens.solvers.diagram.rules import Cells
from cp_queens.solvers.diagram.sweep import Memory, Sweep, slices

Floats = NDArray[np.float64]

BY_PROMISE, BY_WEIGHT, EVENLY = 0.6, 0.35, 0.05
"""How the chances are shared. The promise of a state is its weight, times how likely random values are to keep each
open rule. The two other shares are for models in which that misleads."""


class Beam:
    def __init__(self, plan: Plan, memory: Memory, deadline: Deadline) -> None:
        self.plan, self.memory, self.deadline = plan, memory, deadline
        self._guides: dict[int, tuple[Cells, Floats]] = {}
        jit.load(look_up_all, deadline, *np.zeros((2, 1, 1), dtype=np.int64), *np.zeros((2, 1)))

    def run(self, width: int, rng: np.random.Generator) -> float:
        """The logarithm of one estimate. Hidden variables are left out, so with them it is too high."""
        plan, scale = self.plan, 0.0
        if not plan.part.rules:
            return sum(math.log(len(plan.domains[x])) for x in plan.order[: plan.shown])
        sweep = Sweep(plan, self.memory, self.deadline)
        sweep.weights = np.ones(1)
        while sweep.placed < plan.shown:
            parents = len(sweep.advance())
            if not len(sweep.states):
                return -math.inf
            scale += math.log(total := sweep.weights.sum())
            sweep.weights /= total
            # Where each state has many ways to go on, it costs more, and few of them are dead ends. So fewer are kept.
            if len(sweep.states) > (wanted := math.ceil(width / max(len(sweep.states) / parents, 1))):
                chances = _chances(self._priorities(sweep), wanted)
                kept = np.flatnonzero(np.diff(np.floor(rng.random() + chances.cumsum()), prepend=0))
                sweep.states, sweep.weights = sweep.states[kept], sweep.weights[kept] / chances[kept]
        return scale + math.log(sweep.weights.sum())

    def _priorities(self, sweep: Sweep) -> Floats:
        logarithms = np.empty(len(sweep.states))
        for rows in slices(sweep.states, self.deadline):
            look_up_all(sweep.states[rows], *self._guide(sweep.placed), logarithms[rows])
        promise = sweep.weights * np.exp(logarithms - logarithms.max()) + 1e-300
        priorities: Floats = BY_PROMISE * promise / promise.sum() + BY_WEIGHT * sweep.weights + EVENLY / len(promise)
        return priorities

    def _guide(self, placed: int) -> tuple[Cells, Floats]:
        """The fields of the open rules, and their chances end to end."""
        if placed not in self._guides:
            fields, tables, start = [], [np.zeros(0)], 0
            for rule, done in self.plan.open_rules(placed).items():
                if (chances := self.plan.automata[rule].chances) is not None:
                    fields.append((*self.plan.fields[rule], start))
                    tables.append(chances[done - 1])
                    start += len(tables[-1])
            self._guides[placed] = np.array(fields, dtype=np.int64).reshape(-1, 4), np.concatenate(tables)
        return self._guides[placed]


def _chances(priorities: Floats, width: int) -> Floats:
    """Chances in proportion to the priorities, but none above 1. Their sum is close to the width."""
    factor = width / priorities.sum()
    for _ in range(3):
        is_sure = priorities * factor >= 1
        factor = max((width - is_sure.sum()) / priorities[~is_sure].sum(), factor)
    chances: Floats = np.minimum(priorities * factor, 1)
    return chances
