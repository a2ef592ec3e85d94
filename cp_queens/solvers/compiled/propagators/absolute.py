"""`result = abs(x)`. It reasons on bounds, and on every value below 64.

Its cells are:

    X RESULT
"""

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout
from cp_queens.solvers.compiled.engine.machine import mirrored
from cp_queens.solvers.compiled.engine.reasons import because_at_least, because_at_most
from cp_queens.solvers.compiled.engine.store import FAILED, MAX, MIN, ON_ANY, RAN, Store, keep, window, within

X, RESULT = range(2)


def post(layout: Layout, x: int, result: int) -> None:
    explainer = Explainer(refute, lambda values: values[result] == abs(values[x]))
    layout.post(propagate, (x, result), (x + ON_ANY, result + ON_ANY), explainer)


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


def refute(store: Store, own: int) -> int:
    x, result = store[own + X], store[own + RESULT]
    low, high, least, most = store[x + MIN], store[x + MAX], store[result + MIN], store[result + MAX]
    if most < max(low, -high, 0):  # x is too far from 0
        because_at_most(store, result, most)
        if low > most >= 0:
            because_at_least(store, x, most + 1)
        elif most >= 0:
            because_at_most(store, x, -most - 1)
        return True
    because_at_least(store, result, least)
    because_at_least(store, x, 1 - least)
    because_at_most(store, x, least - 1)
    return least > max(-low, high)  # type: ignore[no-any-return]
