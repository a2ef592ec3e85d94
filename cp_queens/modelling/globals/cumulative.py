from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from cp_queens.modelling.expressions import Constant, Constraint, Expression, Sum, as_expression, single
from cp_queens.modelling.globals.no_overlap import task_columns
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.notation import call, listing


class Cumulative(Constraint):
    """No duration, demand or capacity is negative, and at no moment do the running tasks demand more than there is."""

    examples = ("Cumulative([N, T], [T, 2], [1, T], T)", "Cumulative([N, N, N], [2, 1, T], [T, 2, 1], 2)")

    def __init__(
        self, starts: Iterable[Any], durations: Iterable[Any], demands: Iterable[Any], capacity: Expression | int
    ) -> None:
        columns = task_columns("Cumulative", starts=starts, durations=durations, demands=demands)
        super().__init__([columns, as_expression(single(capacity, "Cumulative's capacity"))])

    @property
    def starts(self) -> Sequence[Expression]:
        return _columns(self.operands)[0]

    @property
    def durations(self) -> Sequence[Expression]:
        return _columns(self.operands)[1]

    @property
    def demands(self) -> Sequence[Expression]:
        return _columns(self.operands)[2]

    @property
    def capacity(self) -> Expression:
        return self.operands[-1]

    def has_fixed_amounts(self) -> bool:
        """Whether only the starts are unknown, and no amount is negative."""
        return all(isinstance(each, Constant) and each.value >= 0 for each in self.operands[len(self.starts) :])

    def holds(self, values: Sequence[int]) -> bool:
        (starts, durations, demands), capacity = _columns(values), values[-1]
        begins = list(zip(starts, demands))
        ends = [(start + duration, -demand) for start, duration, demand in zip(starts, durations, demands)]
        loads = accumulate(change for _, change in sorted(begins + ends))  # at one moment, tasks end before any begin
        return min([*durations, *demands, capacity]) >= 0 and max(loads, default=0) <= capacity

    def decompose(self) -> Iterable[Constraint]:
        """The load is highest at a moment when some task starts."""
        require_small(self, len(self.starts) ** 2)
        yield from (each >= 0 for each in (*self.durations, *self.demands, self.capacity))
        tasks = list(zip(self.starts, self.durations, self.demands))
        for moment in self.starts:
            load = Sum(demand * ((start <= moment) & (moment < start + lasts)) for start, lasts, demand in tasks)
            yield load <= self.capacity

    def __repr__(self) -> str:
        return call("Cumulative", self.starts, listing(self.durations), listing(self.demands), self.capacity)


def _columns(terms: Sequence[Any]) -> list[Sequence[Any]]:
    tasks = len(terms) // 3
    return [terms[i * tasks : (i + 1) * tasks] for i in range(3)]
