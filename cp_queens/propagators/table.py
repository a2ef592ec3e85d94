"""Table, by simple tabular reduction (Ullmann, 2007). On distinct variables it has domain strength."""

from collections.abc import Sequence
from types import EllipsisType
from typing import cast

from cp_queens.modelling.domain import Domain
from cp_queens.modelling.globals.table import Table


def propagate(table: Table, terms: Sequence[Domain]) -> None:
    """Keep the values that stand in a row that is still possible."""
    allowed = [set(term) for term in terms]
    rows: list[tuple[int | EllipsisType, ...]] = [row for row in table.rows if all(map(set.__contains__, allowed, row))]
    rows += [row for row in table.patterns if all(v is ... or v in values for v, values in zip(row, allowed))]
    for column, term in enumerate(terms):
        if ... not in (values := {row[column] for row in rows}):
            term.keep(cast("set[int]", values), ("no row that is still possible allows that",))
