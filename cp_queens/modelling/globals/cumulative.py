from collections.abc import Iterable, Sequence
from itertools import accumulate, compress

from cp_queens.modelling.expressions import Constant, Constraint, Expression, Sum, Term, Terms, as_expression, single
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.globals.tasks import Tasks
from cp_queens.modelling.notation import call, listing


class Cumulative(Tasks):
    """No duration, demand or capacity is negative, and at no moment do the running tasks demand more than there is.

    Only the tasks whose flag in `present` is true count.
    """

    examples = (
        *("Cumulative([N, T], [T, 2], [1, T], T)", "Cumulative([N, N, N], [2, 1, T], [T, 2, 1], 2)"),
        "Cumulative([N, N, T], [T, 2, K], [1, T, 2], T, present=[B, B, True])",
    )

    def __init__(
        self,
        starts: Terms,
        durations: Term | Terms,
        demands: Term | Terms,
        capacity: Term,
        *,
        present: Term | Terms | None = None,
    ) -> None:
        capacity = as_expression(single(capacity, "Cumulative's capacity"))
        super().__init__(present, capacity, starts=starts, durations=durations, demands=demands)

    @property
    def demands(self) -> Sequence[Expression]:
        return self.column(self.operands, 2)

    @property
    def capacity(self) -> Expression:
        return self.operands[-1]

    def has_fixed_amounts(self) -> bool:
        """Whether only the starts are unknown, and no amount is negative."""
        return all(isinstance(each, Constant) and each.value >= 0 for each in self.operands[len(self.starts) :])

    def holds(self, values: Sequence[int]) -> bool:
        starts, durations, demands = ([*compress(self.column(values, i), self.flags(values, 1))] for i in range(3))
        begins, capacity = list(zip(starts, demands)), values[-1]
        ends = [(start + duration, -demand) for start, duration, demand in zip(starts, durations, demands)]
        loads = accumulate(change for _, change in sorted(begins + ends))  # at one moment, tasks end before any begin
        return min([*durations, *demands, capacity]) >= 0 and max(loads, default=0) <= capacity

    def decompose(self) -> Iterable[Constraint]:
        """The load is highest at a moment when some task starts."""
        require_small(self, len(self.starts) ** 2)
        yield from (
            each >= 0 for each in (*self.if_present(self.durations), *self.if_present(self.demands), self.capacity)
        )
        tasks = list(zip(self.starts, self.durations, self.present))
        for moment in self.starts:
            running = ((start <= moment) & (moment < start + lasts) & flag for start, lasts, flag in tasks)
            yield Sum(demand * runs for demand, runs in zip(self.demands, running)) <= self.capacity

    def constants(self) -> Sequence[object]:
        return ["optional"] if self.is_optional else []

    def __repr__(self) -> str:
        amounts = listing(self.durations), listing(self.demands), self.capacity
        return call("Cumulative", self.starts, *amounts, *self._present_text())
