from collections.abc import Iterable, Sequence
from itertools import pairwise

from cp_queens.modelling.expressions import Constraint, Terms, alike, as_switch
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.rows import Rows, read_rows
from cp_queens.modelling.globals.size import require_small


class LexChain(Rows):
    """No row comes after the next one in dictionary order. With `strict`, each comes before it."""

    examples = ("LexChain([[N, T], [N, T], [T, T]])", "LexChain([[N, N], [T, N], [N]], strict=True)")

    def __init__(self, rows: Iterable[Terms], strict: bool = False) -> None:
        lists = read_rows(rows, "LexChain", for_one_list="Increasing")
        super().__init__(alike([term for row in lists for term in row]), map(len, lists))
        self.strict = as_switch(strict, "LexChain's strict")

    def holds(self, values: Sequence[int]) -> bool:
        return all(a < b if self.strict else a <= b for a, b in pairwise(self.rows(values)))

    def decompose(self) -> Iterable[Constraint]:
        require_small(self, len(self.operands))
        return (LexLessEq(a, b, strict=self.strict) for a, b in pairwise(self.rows(self.operands)))

    def constants(self) -> Sequence[object]:
        return [self._ends, self.strict]

    def __repr__(self) -> str:
        rows = self._rows_text()
        return f"LexChain({rows}, strict=True)" if self.strict else f"LexChain({rows})"
