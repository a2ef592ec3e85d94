"""The LP file format of CPLEX, which most MIP solvers read."""

import textwrap
from collections.abc import Iterator, Sequence

from cp_queens.solvers.driver.linear import TRUE
from cp_queens.solvers.driver.translation import Comments
from cp_queens.solvers.mip.rows import Row, Rows

ONE = "one"
"""A column that is fixed at 1. Not every reader takes a constant in the objective, or a row without a column."""


def sum_text(weights: dict[int, int], names: Sequence[str]) -> str:
    terms = []
    for atom, weight in weights.items():
        factor = "" if abs(weight) == 1 else f"{abs(weight)} "
        terms.append(f"{'-' if weight < 0 else '+'} {factor}{ONE if atom == TRUE else names[atom]}")
    return " ".join(terms).removeprefix("+ ") or f"0 {ONE}"


def row_text(row: Row, names: Sequence[str]) -> str:
    total = sum_text(row.weights, names)
    if row.low is None or row.high is None:
        return f"{total} <= {row.high}" if row.low is None else f"{total} >= {row.low}"
    return f"{total} = {row.low}" if row.low == row.high else f"{row.low} <= {total} <= {row.high}"


def objective_text(program: Rows) -> str:
    """The sum that the model minimises or maximises."""
    objective = program.cost * (-1 if program.model.maximizing else 1)
    return sum_text(objective.weights | ({TRUE: objective.constant} if objective.constant else {}), program.names)


def lp_file(program: Rows, comments: Comments, remarks: Sequence[str]) -> Iterator[str]:
    names, legend = program.names, "The column x.is.3 is 1 exactly when x is 3, and x.is.m3 when x is -3."
    yield from (f"\\ {remark}" for remark in [*remarks, legend])
    yield "Maximize" if program.model.maximizing else "Minimize"
    yield from _wrapped(f"objective: {objective_text(program)}")
    yield "Subject To"
    yield f" {ONE} = 1"
    for subject, rows in program.parts.items():
        yield from (f"\\ {comment}" for comment in comments(subject))
        for row in rows:
            is_range = None not in row[1:] and row.low != row.high  # few readers take both sides in one row
            for each in [row._replace(low=None), row._replace(high=None)] if is_range else [row]:
                yield from _wrapped(row_text(each, names))
    yield "Bounds"
    atoms = range(TRUE + 1, len(names))
    integers = [atom for atom in atoms if atom in program.integers]
    yield from (f" {program.spans[atom][0]} <= {names[atom]} <= {program.spans[atom][1]}" for atom in integers)
    yield "Generals"
    yield from _wrapped(" ".join([ONE, *(names[atom] for atom in integers)]))
    yield "Binaries"
    yield from _wrapped(" ".join(names[atom] for atom in atoms if atom not in program.integers))
    yield "End"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(
        text, 120, initial_indent=" ", subsequent_indent="   ", break_long_words=False, break_on_hyphens=False
    )
