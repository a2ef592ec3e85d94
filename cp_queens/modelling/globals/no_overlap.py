from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise, permutations

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.expressions import AllOf, AnyOf, Constant, Constraint, Expression, Number, Term, Terms, as_int
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.globals.tasks import Tasks, is_positive
from cp_queens.modelling.notation import call, listing
from cp_queens.modelling.series import require_numbered

MAX_SETUPS = 500
"""The most tasks that may have setup times."""


class NoOverlap(Tasks):
    """No duration is negative, and no two tasks share a moment. A task occupies `start <= t < start + duration`.

    Only the tasks whose flag in `present` is true count. With `setups`, a task `j` that comes next after `i` starts at
    least `setups[i][j]` after `i` ends. A task of duration 0 needs no setup, and causes none.
    """

    examples = (
        *("NoOverlap([N, T], [T, K])", "NoOverlap([N, N, T], [T, 1, 2])", "NoOverlap([N, N], [N, N])"),
        "NoOverlap([N, N, T], [T, 2, K], present=[B, B, True])",
        "NoOverlap([N, N, T], [1, T, 1], setups=[[0, 0, 4], [1, 0, 0], [0, 2, 0]])",
        "NoOverlap([N, N], [T, 1], present=[B, B], setups=[[0, 1], [2, 0]])",
    )

    def __init__(
        self,
        starts: Terms,
        durations: Term | Terms,
        *,
        present: Term | Terms | None = None,
        setups: Iterable[Iterable[Number]] | None = None,
    ) -> None:
        super().__init__(present, starts=starts, durations=durations)
        if setups is not None:
            require_numbered(starts)
        self.setups = None if setups is None else _matrix(setups, len(self.starts))

    @property
    def is_plain(self) -> bool:
        return not self.is_optional and self.setups is None

    def holds(self, values: Sequence[int]) -> bool:
        starts, durations = self.column(values, 0), self.column(values, 1)
        present = [i for i, flag in enumerate(self.flags(values, 1)) if flag]
        order = sorted((i for i in present if durations[i] > 0), key=starts.__getitem__)
        return all(durations[i] >= 0 for i in present) and all(
            starts[i] + durations[i] + (self.setups[i][j] if self.setups else 0) <= starts[j]
            for i, j in pairwise(order)
        )

    def decompose(self) -> Iterable[Constraint]:
        require_small(self, len(self.starts) ** 2)
        if self.setups is not None:
            yield NoOverlap(self.starts, self.durations, present=self.present if self.is_optional else None)
            yield from self._setups_are_kept(self.setups)
            return
        if self.is_optional:
            yield from (~flag | (duration >= 0) for flag, duration in zip(self.present, self.durations))
        else:
            yield from (duration >= 0 for duration in self.durations)
        yield from self.pairs()

    def pairs(self) -> Iterator[Constraint]:
        """Of each two tasks, one ends before the other starts, unless one of them is idle."""
        starts, durations, idle = self.starts, self.durations, self.idle()
        for i, j in combinations(range(len(starts)), 2):
            reasons = (*idle[i], *idle[j]) if self.is_optional else (each == 0 for each in _may_be_0(durations, i, j))
            yield AnyOf([starts[i] + durations[i] <= starts[j], starts[j] + durations[j] <= starts[i], *reasons])

    def idle(self) -> list[list[Constraint]]:
        """For each task, the reasons why it may occupy no moment."""
        return [
            ([~flag] if self.is_optional else []) + ([] if is_positive(duration) else [duration == 0])
            for flag, duration in zip(self.present, self.durations)
        ]

    def _setups_are_kept(self, setups: Sequence[Sequence[int]]) -> Iterator[Constraint]:
        """A task between two others takes the place of their setup. That matters only if it can be quicker."""
        starts, durations, idle, times = self.starts, self.durations, self.idle(), np.array(setups, dtype=object)
        parts = 0
        for i, j in (pair for pair in permutations(range(len(starts)), 2) if setups[pair[0]][pair[1]]):
            between = [k for k in range(len(starts)) if k not in (i, j)] if _has_shortcut(times, i, j) else []
            require_small(self, parts := parts + 1 + len(between))
            others = (AllOf([starts[i] < starts[k], starts[k] < starts[j], ~AnyOf(idle[k])]) for k in between)
            is_kept = starts[i] + durations[i] + setups[i][j] <= starts[j]
            yield AnyOf([is_kept, starts[j] <= starts[i], *idle[i], *idle[j], *others])

    def constants(self) -> Sequence[object]:
        return [] if self.is_plain else [self.is_optional, self.setups]

    def __repr__(self) -> str:
        setups = [] if self.setups is None else [f"setups={[*map(list, self.setups)]}"]
        return call("NoOverlap", self.starts, listing(self.durations), *self._present_text(), *setups)


def _may_be_0(durations: Sequence[Expression], i: int, j: int) -> list[Expression]:
    return [each for each in (durations[i], durations[j]) if not (isinstance(each, Constant) and each.value)]


def _has_shortcut(times: NDArray[np.object_], i: int, j: int) -> bool:
    """Whether the setups from i to j through other tasks could take less time than the direct one."""
    others = [k for k in range(len(times)) if k not in (i, j)]
    return bool(others) and times[i, others].min() + 1 + times[others, j].min() < times[i, j]


def _matrix(setups: object, count: int) -> tuple[tuple[int, ...], ...]:
    if count > MAX_SETUPS:
        raise LimitError(f"setups are given for {count:,} tasks, and the limit is {MAX_SETUPS}")
    rows = (
        [list(items_of(row, numbered=True)) if is_container(row) else [] for row in items_of(setups, numbered=True)]
        if is_container(setups)
        else [[]]
    )
    if len(rows) != count or any(len(row) != count for row in rows):
        raise ModelError(f"setups must have a row and a column for each of the {count} tasks")
    matrix = tuple(tuple(as_int(time, "each setup time") for time in row) for row in rows)
    if any(time < 0 for row in matrix for time in row):
        raise ModelError("a setup time cannot be negative")
    return matrix
