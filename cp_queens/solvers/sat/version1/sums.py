"""Bounds on weighted sums: a totalizer where that is small, and binary adders otherwise."""

from collections import defaultdict, deque
from collections.abc import Sequence

from cp_queens.solvers.sat.circuits import Ladder, add_columns, add_ladders, at_least, digits_at_least
from cp_queens.solvers.sat.cnf import FALSE, TRUE, Cnf

MAX_TOTALIZER_CLAUSES = 60_000

Part = tuple[tuple[int, int], ...]
"""One summand: pairs of a positive amount and a literal, of which at most one holds. With none, it is 0."""


class Sums:
    def __init__(self, cnf: Cnf) -> None:
        self.cnf = cnf
        self._ladders: dict[tuple[tuple[Part, ...], int], Ladder | None] = {}
        self._digits: dict[tuple[Part, ...], list[int]] = {}

    def at_least(self, parts: tuple[Part, ...], bound: int) -> int:
        """A literal that holds exactly when the parts add up to `bound` or more."""
        if bound <= 0:
            return TRUE
        if bound > sum(max(part)[0] for part in parts):
            return FALSE
        cap = 1 << bound.bit_length()  # sums past the cap need not be told apart
        if (parts, cap) not in self._ladders:
            self._ladders[parts, cap] = self._totalizer(parts, cap) if _is_small(parts, cap) else None
        if ladder := self._ladders[parts, cap]:
            return at_least(ladder, bound)
        return digits_at_least(self.cnf, self.digits(parts), bound)

    def _totalizer(self, parts: Sequence[Part], cap: int) -> Ladder:
        if len(parts) == 1:
            ladder, above = [], FALSE
            for amount in sorted({amount for amount, _ in parts[0]}, reverse=True):
                above = self.cnf.any([above, *(literal for a, literal in parts[0] if a == amount)])
                ladder.append((amount, above))
            return [(0, TRUE), *reversed(ladder)]
        left, right = (self._totalizer(half, cap) for half in _halves(parts))
        return add_ladders(self.cnf, left, right, cap)

    def digits(self, parts: tuple[Part, ...]) -> list[int]:
        """The sum in binary, lowest digit first."""
        if parts not in self._digits:
            columns: dict[int, deque[int]] = defaultdict(deque)
            for part in parts:
                for place in range(max(part)[0].bit_length()):
                    if ones := [literal for amount, literal in part if amount >> place & 1]:
                        columns[place].append(self.cnf.any(ones))
            self._digits[parts] = add_columns(self.cnf, columns, sum(max(part)[0] for part in parts))
        return self._digits[parts]


def _halves(parts: Sequence[Part]) -> tuple[Sequence[Part], Sequence[Part]]:
    return parts[: len(parts) // 2], parts[len(parts) // 2 :]


def _is_small(parts: Sequence[Part], cap: int) -> bool:
    """Whether a totalizer would stay within its budget, which grows with the length of the sum."""
    budget = MAX_TOTALIZER_CLAUSES + 20 * len(parts)

    def totals(parts: Sequence[Part]) -> set[int]:
        nonlocal budget
        if len(parts) == 1:
            return {0, *(amount for amount, _ in parts[0])}
        left, right = map(totals, _halves(parts))
        budget -= 2 * len(left) * len(right)
        return {min(a + b, cap) for a in left for b in right} if budget >= 0 else {0}

    totals(parts)
    return budget >= 0
