"""`result` is the largest of some terms, or with a sign of -1 the smallest. It reasons on bounds.

A term is a variable plus an offset. The offsets in the cells are multiplied by the sign.

    RESULT SIGN COUNT | variable offset | variable offset | ...
"""

from collections.abc import Sequence
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, Term, on_bounds
from cp_queens.solvers.compiled.engine.literals import Assignment
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import FOCUS, because_beyond, signed_bound
from cp_queens.solvers.compiled.engine.store import FAILED, HUGE, RAN, Store, within
from cp_queens.solvers.jit import inlined

RESULT, SIGN, COUNT, TERMS = range(4)


def post(layout: Layout, terms: Sequence[Term], result: int, sign: int) -> None:
    def holds(values: Assignment) -> bool:
        return sign * values[result] == max(sign * (values[x] + offset) for x, offset in terms)

    cells = [result, sign, len(terms), *[cell for x, offset in terms for cell in (x, sign * offset)]]
    layout.post(propagate, cells, on_bounds([result, *[x for x, _ in terms]]), Explainer(refute, holds))


def propagate(store: Store, own: int) -> int:
    result, sign, terms = store[own + RESULT], store[own + SIGN], cells_from(store, own + TERMS)
    floor, ceiling = signed_bound(store, result, sign), -signed_bound(store, result, -sign)
    least, most, reaching, last = -HUGE, -HUGE, 0, 0
    for i in range(store[own + COUNT]):
        x, offset = terms[2 * i], terms[2 * i + 1]
        if not _signed_within(store, x, sign, -HUGE, ceiling - offset):
            return FAILED
        low, high = offset + signed_bound(store, x, sign), offset - signed_bound(store, x, -sign)
        least, most = max(least, low), max(most, high)
        if high >= floor:
            reaching, last = reaching + 1, i
    if reaching == 1 and not _signed_within(store, terms[2 * last], sign, floor - terms[2 * last + 1], HUGE):
        return FAILED
    return RAN if _signed_within(store, result, sign, least, most) else FAILED


@inlined
def _signed_within(store: Store, x: int, sign: int, low: int, high: int) -> Any:
    return within(store, x, low if sign > 0 else -high, high if sign > 0 else -low)


def refute(store: Store, own: int) -> int:
    """One term is past the result, or all fall short of it."""
    result, sign, terms = store[own + RESULT], store[own + SIGN], cells_from(store, own + TERMS)
    floor, ceiling, most = signed_bound(store, result, sign), -signed_bound(store, result, -sign), -HUGE
    for i in range(store[own + COUNT]):
        x, offset = terms[2 * i], terms[2 * i + 1]
        low = offset + signed_bound(store, x, sign)
        if low > ceiling:
            between = ceiling + 1 if result == store[FOCUS] else low
            because_beyond(store, x, sign, between - offset)
            because_beyond(store, result, -sign, 1 - between)
            return True
        most = max(most, offset - signed_bound(store, x, -sign))
    between = floor if result == store[FOCUS] else most + 1
    because_beyond(store, result, sign, between)
    for i in range(store[own + COUNT]):
        because_beyond(store, terms[2 * i], -sign, 1 - between + terms[2 * i + 1])
    return most < floor  # type: ignore[no-any-return]
