from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise
from typing import Any

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import AnyOf, Constant, Constraint, Expression, as_expressions
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.notation import call, listing


class NoOverlap(Constraint):
    """No duration is negative, and no two tasks share a moment. A task occupies `start <= t < start + duration`."""

    examples = ("NoOverlap([N, T], [T, K])", "NoOverlap([N, N, T], [T, 1, 2])", "NoOverlap([N, N], [N, N])")

    def __init__(self, starts: Iterable[Any], durations: Iterable[Any]) -> None:
        super().__init__(task_columns("NoOverlap", starts=starts, durations=durations))

    @property
    def starts(self) -> tuple[Expression, ...]:
        return self.operands[: len(self.operands) // 2]

    @property
    def durations(self) -> tuple[Expression, ...]:
        return self.operands[len(self.operands) // 2 :]

    def holds(self, values: Sequence[int]) -> bool:
        starts, durations = values[: len(values) // 2], values[len(values) // 2 :]
        tasks = sorted((start, start + duration) for start, duration in zip(starts, durations) if duration > 0)
        return min(durations, default=0) >= 0 and all(end <= start for (_, end), (start, _) in pairwise(tasks))

    def decompose(self) -> Iterable[Constraint]:
        require_small(self, len(self.starts) ** 2)
        yield from (duration >= 0 for duration in self.durations)
        for (a, a_lasts), (b, b_lasts) in combinations(zip(self.starts, self.durations), 2):
            empty = [each == 0 for each in (a_lasts, b_lasts) if not (isinstance(each, Constant) and each.value)]
            yield AnyOf([a + a_lasts <= b, b + b_lasts <= a, *empty])

    def __repr__(self) -> str:
        return call("NoOverlap", self.starts, listing(self.durations))


def task_columns(owner: str, **columns: Iterable[Any]) -> list[tuple[Expression, ...]]:
    """Lists that each have one term for every task."""
    lists = {name: as_expressions(column, ordered=True) for name, column in columns.items()}
    if len(set(map(len, lists.values()))) > 1:
        lengths = " and ".join(f"{len(terms)} {name}" for name, terms in lists.items())
        raise ModelError(f"{owner} needs one of each for every task, but has {lengths}")
    return list(lists.values())
