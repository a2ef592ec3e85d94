"""One list of variables does not come after another in dictionary order (Frisch and others, 2002).

    COUNT MAY_TIE | a[0] b[0] | a[1] b[1] | ...

The longer list is cut to the length of the shorter. If that was the first list, the two may not tie.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import because_at_least, because_at_most
from cp_queens.solvers.compiled.engine.store import FAILED, HUGE, MAX, MIN, ON_MAX, ON_MIN, RAN, Store, within
from cp_queens.solvers.jit import inlined

COUNT, MAY_TIE, PAIRS = range(3)


def post(layout: Layout, a: Sequence[int], b: Sequence[int]) -> None:
    cells = [min(len(a), len(b)), len(a) <= len(b), *chain.from_iterable(zip(a, b))]
    explainer = Explainer(refute, lambda values: [values[x] for x in a] <= [values[y] for y in b])
    layout.post(propagate, cells, [*[x + ON_MIN for x in a], *[y + ON_MAX for y in b]], explainer)


def propagate(store: Store, own: int) -> int:
    count, pairs = store[own + COUNT], cells_from(store, own + PAIRS)
    for i in range(count):
        x, y = pairs[2 * i], pairs[2 * i + 1]
        if store[x + MIN] < store[y + MAX]:  # the first pair that can be in strict order
            rest = i + 1
            while rest < count and store[pairs[2 * rest] + MIN] == store[pairs[2 * rest + 1] + MAX]:
                rest += 1
            if rest < count:
                gap = store[pairs[2 * rest] + MIN] > store[pairs[2 * rest + 1] + MAX]
            else:
                gap = not store[own + MAY_TIE]
            return RAN if _order(store, x, y, gap) else FAILED
        if not _order(store, x, y, False):
            return FAILED
    return RAN if store[own + MAY_TIE] else FAILED


def refute(store: Store, own: int) -> int:
    """No pair can be in strict order, up to one that is in the wrong order."""
    pairs = cells_from(store, own + PAIRS)
    for i in range(store[own + COUNT]):
        x, y = pairs[2 * i], pairs[2 * i + 1]
        if store[x + MIN] < store[y + MAX]:
            return False
        is_wrong = store[x + MIN] > store[y + MAX]
        because_at_least(store, x, store[y + MAX] + is_wrong)
        because_at_most(store, y, store[y + MAX])
        if is_wrong:
            return True
    return not store[own + MAY_TIE]


@inlined
def _order(store: Store, x: int, y: int, gap: bool) -> Any:
    return within(store, x, -HUGE, store[y + MAX] - gap) and within(store, y, store[x + MIN] + gap, HUGE)
