"""`result = abs(x)`. It reasons on bounds, and on every value below 64.

Its cells are:

    X RESULT
"""

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.machine import mirrored
from cp_queens.solvers.compiled.engine.store import FAILED, MAX, MIN, ON_ANY, RAN, Store, keep, window, within

X, RESULT = range(2)


def post(layout: Layout, x: int, result: int) -> None:
    layout.post(propagate, (x, result), (x + ON_ANY, result + ON_ANY))


def propagate(store: Store, own: int) -> int:
    x, result = store[own + X], store[own + RESULT]
    low, high = store[x + MIN], store[x + MAX]
    if not within(store, result, max(low, -high, 0), max(-low, high)):
        return FAILED
    least, most = store[result + MIN], store[result + MAX]
    if not within(store, x, least if low > -least else -most, -least if high < least else most):
        return FAILED
    both = window(store, result, 0) & (window(store, x, 0) | mirrored(window(store, x, -63)))
    holds = keep(store, result, 0, both) and keep(store, x, 0, both) and keep(store, x, -63, mirrored(both))
    return RAN if holds else FAILED
