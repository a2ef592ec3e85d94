from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from cp_queens.modelling.containers import aligned, is_container, items_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Constraint, Terms, alike, as_switch, leaves
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.notation import listing

T = TypeVar("T")


class LexChain(Constraint):
    """No row comes after the next one in dictionary order. With `strict`, each comes before it."""

    examples = ("LexChain([[N, T], [N, T], [T, T]])", "LexChain([[N, N], [T, N], [N]], strict=True)")

    def __init__(self, rows: Iterable[Terms], strict: bool = False) -> None:
        given = list(items_of(rows, ordered=True)) if is_container(rows) else [rows]
        if not all(map(is_container, given)):
            raise ModelError(
                "LexChain takes a list of rows, and each row is a list of terms; for one list, use Increasing"
            )
        lists = [leaves(row, numbered=True) for row in aligned(*given)]
        super().__init__(alike([term for row in lists for term in row]))
        self._ends, self.strict = [0, *accumulate(map(len, lists))], as_switch(strict, "LexChain's strict")

    def rows(self, items: Sequence[T]) -> list[tuple[T, ...]]:
        """The rows of a sequence that has something for each term."""
        return [tuple(items[start:end]) for start, end in pairwise(self._ends)]

    def holds(self, values: Sequence[int]) -> bool:
        return all(a < b if self.strict else a <= b for a, b in pairwise(self.rows(values)))

    def decompose(self) -> Iterable[Constraint]:
        require_small(self, len(self.operands))
        return (LexLessEq(a, b, strict=self.strict) for a, b in pairwise(self.rows(self.operands)))

    def constants(self) -> Sequence[object]:
        return [self._ends, self.strict]

    def __repr__(self) -> str:
        rows = listing(map(listing, self.rows(self.operands)))
        return f"LexChain({rows}, strict=True)" if self.strict else f"LexChain({rows})"
