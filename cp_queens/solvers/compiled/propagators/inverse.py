"""`a[i] == j` only if `b[j] == i`, for two lists of one length. `Inverse` is this in both directions.

Its cells are:

    COUNT | a[0] a[1] ... | b[0] b[1] ...
"""

from collections.abc import Sequence

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.store import (
    FAILED,
    MAX,
    MIN,
    ON_ANY,
    ON_FIX,
    RAN,
    Store,
    contains,
    is_fixed,
    remove,
    within,
)

COUNT, VARIABLES = range(2)


def post(layout: Layout, a: Sequence[int], b: Sequence[int]) -> None:
    watches = [*[x + ON_FIX for x in a], *[y + ON_ANY for y in b]]
    layout.post(propagate, [len(a), *a, *b], watches, effort=1 + len(a) ** 2)


def propagate(store: Store, own: int) -> int:
    count = store[own + COUNT]
    a, b = cells_from(store, own + VARIABLES), cells_from(store, own + VARIABLES + count)
    for i in range(count):
        x = a[i]
        if not within(store, x, 0, count - 1):
            return FAILED
        for j in range(store[x + MIN], store[x + MAX] + 1):
            if not contains(store, b[j], i) and not remove(store, x, j):
                return FAILED
        if is_fixed(store, x) and not within(store, b[store[x + MIN]], i, i):
            return FAILED
    return RAN
