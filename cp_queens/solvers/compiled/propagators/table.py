"""A literal says whether some distinct variables take the values of a row. This is Compact-Table (Demeulenaere and
others, 2016), with the counting of Verhaeghe and others (2017) for rows that are forbidden.

A set of rows is a bitset of WORDS words. A row is live while the domains hold all its values.

    HOLDS (three cells) ARITY WORDS LIVE ROW_COUNT | columns | entries | live rows | scratch | scratch of `refute`
    a column    VARIABLE LAST_SIZE FIRST_ENTRY ENTRIES_END
    an entry    VALUE RESIDUE | the rows that have this value in this column

The residue is the word in which the value last had a live row.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.solvers.compiled.engine import literals
from cp_queens.solvers.compiled.engine.layout import Explainer, Layout
from cp_queens.solvers.compiled.engine.literals import Assignment, Literal, can_be, make, when_false, when_true
from cp_queens.solvers.compiled.engine.machine import cells_from, popcount
from cp_queens.solvers.compiled.engine.reasons import FOCUS, because_literal, because_missing
from cp_queens.solvers.compiled.engine.store import (
    ENTAILED,
    FAILED,
    HUGE,
    ON_ANY,
    RAN,
    Store,
    contains,
    remove,
    remove_between,
    save,
    size,
    within,
)
from cp_queens.solvers.jit import inlined

HOLDS, ARITY, WORDS, LIVE, ROW_COUNT, COLUMNS = 0, 3, 4, 5, 6, 7
VARIABLE, LAST_SIZE, FIRST_ENTRY, ENTRIES_END, COLUMN_SIZE = range(5)
VALUE, RESIDUE, ROWS = range(3)


def post(layout: Layout, holds: Literal, variables: Sequence[int], rows: NDArray[np.int64]) -> None:
    def is_kept(values: Assignment) -> bool:
        return literals.holds(holds, values) == bool((rows == [values[x] for x in variables]).all(axis=1).any())

    layout.allow_holes(variables)
    words, numbers = len(rows) // 64 + 1, np.arange(len(rows))
    columns: list[int] = []
    entries: list[int] = []
    first = COLUMNS + COLUMN_SIZE * len(variables)
    for x, column in zip(variables, rows.T):
        layout.deadline.check()
        values, places = np.unique(column, return_inverse=True)
        layout.require_room(len(entries) + len(values) * (ROWS + words))
        block = np.zeros((len(values), ROWS + words), dtype=np.int64)
        block[:, VALUE] = values
        np.bitwise_or.at(block, (places, ROWS + numbers // 64), 1 << numbers % 64)
        columns += x, 0, first + len(entries), first + len(entries) + block.size
        entries += block.ravel().tolist()
    live = [*[-1] * (words - 1), (1 << len(rows) % 64) - 1]
    cells = [*holds, len(variables), words, first + len(entries), len(rows), *columns, *entries, *live]
    watches = [when_true(holds), when_false(holds), *[x + ON_ANY for x in variables]]
    layout.post(propagate, cells, watches, Explainer(refute, is_kept), scratch=2 * words, effort=1 + len(entries) // 4)


def propagate(store: Store, own: int) -> int:
    combinations, live_rows = 1.0, 0
    for c in range(store[own + ARITY]):
        column = own + COLUMNS + COLUMN_SIZE * c
        values = size(store, store[column])
        combinations *= values
        if values != store[column + LAST_SIZE]:
            save(store, column + LAST_SIZE, values)
            _drop_dead_rows(store, own, column)
    for w in range(store[own + WORDS]):
        live_rows += popcount(store[own + store[own + LIVE] + w])
    if live_rows == 0 or live_rows == combinations:
        return ENTAILED if make(store, own + HOLDS, live_rows > 0) else FAILED
    is_allowed, is_forbidden = not can_be(store, own + HOLDS, False), not can_be(store, own + HOLDS, True)
    for c in range(store[own + ARITY]):
        column = own + COLUMNS + COLUMN_SIZE * c
        if is_allowed and not _keep_supported(store, own, column):
            return FAILED
        others = combinations / store[column + LAST_SIZE]
        if is_forbidden and others <= live_rows and not _remove_forbidden(store, own, column, others):
            return FAILED
    return RAN


@inlined
def _drop_dead_rows(store: Store, own: int, column: int) -> None:
    words, live = store[own + WORDS], own + store[own + LIVE]
    possible = cells_from(store, live + words)
    for w in range(words):
        possible[w] = 0
    for entry in range(own + store[column + FIRST_ENTRY], own + store[column + ENTRIES_END], ROWS + words):
        if contains(store, store[column], store[entry + VALUE]):
            for w in range(words):
                possible[w] |= store[entry + ROWS + w]
    for w in range(words):
        if store[live + w] & ~possible[w]:
            save(store, live + w, store[live + w] & possible[w])


@inlined
def _keep_supported(store: Store, own: int, column: int) -> Any:
    x, words, live = store[column], store[own + WORDS], cells_from(store, own + store[own + LIVE])
    previous = -HUGE
    for entry in range(own + store[column + FIRST_ENTRY], own + store[column + ENTRIES_END], ROWS + words):
        if contains(store, x, store[entry + VALUE]):
            w, rows = store[entry + RESIDUE], cells_from(store, entry + ROWS)
            if not live[w] & rows[w]:
                w = 0
                while w < words and not live[w] & rows[w]:
                    w += 1
            if w < words:
                if not remove_between(store, x, previous, store[entry + VALUE]):
                    return False
                store[entry + RESIDUE], previous = w, store[entry + VALUE]
    return within(store, x, -HUGE, previous)


@inlined
def _remove_forbidden(store: Store, own: int, column: int, others: float) -> Any:
    """Remove each value that is in a live row with every combination of the other variables' values."""
    words, live = store[own + WORDS], cells_from(store, own + store[own + LIVE])
    for entry in range(own + store[column + FIRST_ENTRY], own + store[column + ENTRIES_END], ROWS + words):
        rows = 0
        for w in range(words):
            rows += popcount(live[w] & store[entry + ROWS + w])
        if rows == others and not remove(store, store[column], store[entry + VALUE]):
            return False
    return True


def refute(store: Store, own: int) -> int:
    """Each row has a value that is missing. A value is named only if it rules out a row that is still left."""
    if can_be(store, own + HOLDS, False):
        return False
    because_literal(store, own + HOLDS, True)
    words, rows_left = store[own + WORDS], store[own + ROW_COUNT]
    ruled_out = cells_from(store, own + store[own + LIVE] + 2 * words)
    for w in range(words):
        ruled_out[w] = 0
    for is_focus in (True, False):
        for column in range(own + COLUMNS, own + COLUMNS + COLUMN_SIZE * store[own + ARITY], COLUMN_SIZE):
            x = store[column]
            if (x == store[FOCUS]) != is_focus:
                continue
            for entry in range(own + store[column + FIRST_ENTRY], own + store[column + ENTRIES_END], ROWS + words):
                if rows_left and not contains(store, x, store[entry + VALUE]):
                    fresh = 0
                    for w in range(words):
                        fresh += popcount(store[entry + ROWS + w] & ~ruled_out[w])
                        ruled_out[w] |= store[entry + ROWS + w]
                    rows_left -= fresh
                    if fresh:
                        because_missing(store, x, store[entry + VALUE])
    return rows_left == 0  # type: ignore[no-any-return]
