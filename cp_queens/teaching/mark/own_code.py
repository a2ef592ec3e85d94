"""A stand-in for a `Predicate`, or for a constraint of a student's own class. The code runs in the other process."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, count, product, takewhile
from operator import mul
from typing import Any, NoReturn, Protocol

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.expressions import Constraint, Expression, Variable
from cp_queens.modelling.graph import Fold
from cp_queens.teaching.mark.key import hull
from cp_queens.teaching.mark.messages import Values, from_values

FEWEST_AHEAD, MOST_AHEAD = 32, 4096
PAGE = 512

Row = tuple[int, ...]


class Source(Protocol):
    def ask(self, kind: Any, *question: object) -> Any: ...

    def decomposition(self, number: int) -> Expression | None: ...


class Truths:
    """The answer for each row of values. The first answer stands, so the code cannot say one thing and later another.

    There may be many millions of rows. Those that differ only in their last values share a page: an int with two bits
    for each row, which are 00 for unknown, 10 for false and 11 for true.
    """

    def __init__(self, domains: Sequence[Sequence[int]]) -> None:
        sizes = accumulate(map(len, reversed(domains)), mul)
        self._split = len(domains) - len(list(takewhile(lambda size: size <= PAGE, sizes)))
        self._pages: dict[Row, int] = {}
        self._shifts: dict[Row, int] = defaultdict(count(step=2).__next__)

    def get(self, row: Row) -> bool | None:
        bits = self._pages.get(row[: self._split], 0) >> self._shifts[row[self._split :]] & 0b11
        return bits == 0b11 if bits else None

    def add(self, row: Row, truth: bool) -> None:
        page, shift = self._pages.get(first := row[: self._split], 0), self._shifts[row[self._split :]]
        if not page >> shift & 0b11:
            self._pages[first] = page | (0b11 if truth else 0b10) << shift


class OwnCode(Constraint):
    """A question takes much longer than a call of a simple function, so one question covers many rows of values.

    Each call of `holds` earns two more rows. So the student's code runs at most three times as often as it is needed.
    """

    def __init__(self, terms: Sequence[Expression], source: Source, number: int) -> None:
        super().__init__(terms)
        self._source, self._number, self._earned = source, number, 0
        self._original = self
        """Marking makes copies in which other terms take the place of variables."""

    def holds(self, values: Sequence[int]) -> bool:
        self._earned += 2
        truths, row = self._original._truths, tuple(values)
        if (truth := truths.get(row)) is not None:
            return truth
        ahead: list[Sequence[int]] = []
        if self._earned >= FEWEST_AHEAD:
            ahead, self._earned = self._rows_near(values, min(self._earned, MOST_AHEAD)), 0
        truth, others = self._source.ask(tuple[bool, str], "holds", self._number, list(map(int, values)), ahead)
        truths.add(row, truth)
        for near, other in zip(product(*ahead), others if ahead else ""):
            if other != "?":
                truths.add(near, other == "1")
        return bool(truth)

    def _rows_near(self, values: Sequence[int], most: int) -> list[Sequence[int]]:
        """Some values for each term, with at most this many combinations. Solvers vary the last terms most often."""
        chosen: list[Sequence[int]] = []
        for value, domain in zip(reversed(values), reversed(self._original._domains)):
            start = bisect_left(domain, value) if len(domain) > most else 0
            chosen.append(domain[start : start + most] if value in domain else [int(value)])
            most = most // len(domain) or 1
        return chosen[::-1]

    @cached_property
    def _truths(self) -> Truths:
        return Truths(self._domains)

    @cached_property
    def _domains(self) -> list[Sequence[int]]:
        return [term.domain if isinstance(term, Variable) else hull([term])[: 2**62] for term in self.operands]

    @cached_property
    def _decomposition(self) -> Expression | None:
        return self._source.decomposition(self._number)

    def decompose(self) -> Expression | None:
        if (whole := self._original._decomposition) is None or self is self._original:
            return whole
        renamed = Fold[Expression](lambda node, terms: node.with_terms(terms))
        pairs = list(zip(self._original.operands, self.operands))
        while pairs:  # a copy has the same nodes as the original, down to the variables that were replaced
            old, new = pairs.pop()
            if old not in renamed:
                renamed[old] = new
                pairs += zip(old.operands, new.operands)
        return renamed[whole]

    def __repr__(self) -> str:
        return str(self._source.ask(str, "text", self._number))

    def __copy__(self) -> "OwnCode":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> NoReturn:
        raise TypeError("the code of a submission runs only in its own process")


class OwnPropagator(OwnCode):
    def propagate(self, domains: Sequence[Domain]) -> None:
        left = self._source.ask(list[Values], "propagate", self._number, [each.values for each in domains])
        if left is None:
            raise Failure
        for domain, values in zip(domains, left):
            domain.keep(from_values(values))
