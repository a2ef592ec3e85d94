import math
from collections.abc import Iterable, Sequence
from itertools import chain, combinations

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import AnyOf, Constant, Constraint, Expression, Interval, Sum, Terms, alike
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.rows import Rows, read_rows
from cp_queens.modelling.globals.size import MAX_PARTS, require_small
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.intervals import outer_interval
from cp_queens.modelling.labels import Label, Labels, spelled

FEW_CODES = 1024
"""A SAT encoding grows with the number of codes. With more than this, it can be quicker to compare each two rows."""
MAX_NUMBER = 2**31 - 1
"""No number in a code may be larger, because some solvers have integers of 32 bits."""


class AllDifferentRows(Rows):
    """No two rows are equal. So any two rows differ in at least one column.

    `AllDifferentRows(zip(slot, room))` says that no two courses have both the same slot and the same room.
    """

    examples = (
        "AllDifferentRows([[N, T], [N, T], [T, T]])",
        "AllDifferentRows([[B, N, K], [B, T, K]])",
        "AllDifferentRows([[N, 1000 * N], [T, 1000 * N], [N, -1000]])",
    )

    def __init__(self, rows: Iterable[Terms]) -> None:
        lists = read_rows(rows, "AllDifferentRows", for_one_list="AllDifferent")
        for place, row in enumerate(lists):
            if len(row) != len(lists[0]):
                raise ModelError(
                    f"the rows of AllDifferentRows must have the same length, but row 0 has the length "
                    f"{len(lists[0])} and row {place} has the length {len(row)}"
                )
        columns = [_comparable(column, place) for place, column in enumerate(zip(*lists))]
        super().__init__(chain.from_iterable(zip(*columns)), map(len, lists))

    def holds(self, values: Sequence[int]) -> bool:
        rows = self.rows(values)
        return len(set(rows)) == len(rows)

    def decompose(self) -> Iterable[Constraint]:
        """Give each row one number as its code, and make the codes differ; or else compare each two rows."""
        rows = self.rows(self.operands)
        if rows and len(rows[0]) == 1:
            return [AllDifferent(self.operands)]
        bounds = Fold(outer_interval)
        spans = [_hull([bounds[term] for term in column]) for column in zip(*rows)]
        codes = math.prod(high - low + 1 for low, high in spans)
        largest = max((abs(end) for span in bounds.values() for end in span), default=0)
        pairs = math.comb(len(rows), 2)
        comparisons = pairs * max(len(spans), 1)
        prefers_codes = codes <= max(FEW_CODES, pairs) or comparisons > MAX_PARTS
        if prefers_codes and codes * largest <= MAX_NUMBER:
            return [AllDifferent([_code(row, spans) for row in rows])]
        require_small(self, comparisons)
        return (AnyOf(a != b for a, b in zip(row, other)) for row, other in combinations(rows, 2))

    def constants(self) -> Sequence[object]:
        return [len(self._ends) - 1]

    def __repr__(self) -> str:
        return f"AllDifferentRows({self._rows_text()})"


def _comparable(column: Sequence[object], place: int) -> Sequence[Expression]:
    """The terms of a column, as numbers. A column of nothing but labels, such as names of teachers, is numbered."""
    names = [each for each in column if isinstance(each, Label)]
    if len(names) < len(column):
        return alike(column)
    labels = Labels.of(list(dict.fromkeys(names)), f"column {place}")
    numbers = {label: number for number, label in enumerate(labels)}
    return [Constant(numbers[name], str(spelled(name))) for name in names]


def _hull(spans: Sequence[Interval]) -> Interval:
    return min(low for low, _ in spans), max(high for _, high in spans)


def _code(row: Sequence[Expression], spans: Sequence[Interval]) -> Expression:
    """The row as a number in mixed radix. With the spans 0..24 and 1..10, the row (a, b) gives 10*a + (b - 1)."""
    code: Expression = Constant(0)
    for term, (low, high) in zip(row, spans):
        code = Sum.weighted([(high - low + 1, code), (1, term)], -low)
    return code
