"""How a propagator explains itself.

A propagator has one function for that, `refute(store, own)`. It is called when the constraint cannot hold in the
present domains, and it names some facts about them that are enough to show this. Fewer and weaker facts are better,
because the clause that is learned then applies more often.

The same function explains each change that the propagator has made. To explain `x >= 5`, the search goes back to the
moment before the change, supposes `x <= 4`, and calls `refute`. The facts other than `x <= 4` are the explanation.

`refute` may return false if it has no good reason. The whole domains of its variables are then the explanation.
"""

from typing import Any

from cp_queens.solvers.compiled.engine.atoms import (
    BOUNDS,
    FIRST_BOUNDS,
    VALUE_ATOMS,
    atom,
    equals,
    is_false,
    is_true,
    opposite,
)
from cp_queens.solvers.compiled.engine.literals import ABOVE, AT_MOST, EQUAL
from cp_queens.solvers.compiled.engine.machine import cells_at
from cp_queens.solvers.compiled.engine.store import IS_WIDE, MAX, MIN, SIDE, Store, contains, is_fixed
from cp_queens.solvers.jit import inlined

# In the header.
REASONS, REASON_COUNT, REASON_ROOM, FOCUS = range(VALUE_ATOMS + 1, VALUE_ATOMS + 5)
"""The address of the atoms that have been named. FOCUS is the variable of the supposition, or the one whose domain
became empty. It is only advice: an explanation should rest on it if it can, because the supposition costs nothing."""


@inlined
def because(store: Store, statement: int) -> None:
    cells_at(store[REASONS])[min(store[REASON_COUNT], store[REASON_ROOM])] = statement
    store[REASON_COUNT] += 1


@inlined
def signed_bound(store: Store, x: int, sign: int) -> Any:
    """The least value of `x`, or for a negative sign that of `-x`."""
    return store[x + MIN] if sign > 0 else -store[x + MAX]


@inlined
def first_bound(store: Store, x: int, sign: int) -> Any:
    """The same before the first decision. That much needs no reason."""
    return cells_at(store[FIRST_BOUNDS])[store[x + SIDE] + (sign < 0)]


@inlined
def because_beyond(store: Store, x: int, sign: int, value: int) -> None:
    """`x >= value`, or for a negative sign `-x >= value`."""
    if value > first_bound(store, x, sign):
        because(store, atom(store[x + SIDE] + (sign < 0), value))


@inlined
def because_at_least(store: Store, x: int, value: int) -> None:
    because_beyond(store, x, 1, value)


@inlined
def because_at_most(store: Store, x: int, value: int) -> None:
    because_beyond(store, x, -1, -value)


@inlined
def because_fixed(store: Store, x: int) -> None:
    if not store[x + IS_WIDE] and is_true(cells_at(store[BOUNDS]), equals(store, x, store[x + MIN])):
        because(store, equals(store, x, store[x + MIN]))
    else:
        because_at_least(store, x, store[x + MIN])
        because_at_most(store, x, store[x + MAX])


@inlined
def because_missing(store: Store, x: int, value: int) -> None:
    if first_bound(store, x, 1) <= value <= -first_bound(store, x, -1):
        is_hole = store[x + MIN] <= value <= store[x + MAX]
        if not store[x + IS_WIDE] and (is_hole or is_false(cells_at(store[BOUNDS]), equals(store, x, value))):
            because(store, opposite(equals(store, x, value)))
        else:
            sign = 1 if value < store[x + MIN] else -1
            because_beyond(store, x, sign, sign * value + 1)


@inlined
def because_literal(store: Store, literal: int, truth: bool) -> None:
    """The literal at a place in the store has this truth value."""
    x, relation, value = store[literal], store[literal + 1] ^ (not truth), store[literal + 2]
    if relation == AT_MOST:
        because_at_most(store, x, value)
    elif relation == ABOVE:
        because_at_least(store, x, value + 1)
    elif relation == EQUAL:
        because_fixed(store, x)
    else:
        because_missing(store, x, value)


@inlined
def because_domain(store: Store, x: int) -> None:
    """All that is known of a variable."""
    if is_fixed(store, x):
        because_fixed(store, x)
        return
    because_at_least(store, x, store[x + MIN])
    because_at_most(store, x, store[x + MAX])
    if not store[x + IS_WIDE]:
        for value in range(store[x + MIN], store[x + MAX] + 1):
            if not contains(store, x, value):
                because(store, opposite(equals(store, x, value)))


@inlined
def because_unequal(store: Store, x: int, sign: int, shift: int, y: int) -> bool:
    """Name why `sign * x + shift` cannot equal `y`, where the sign is 1 or -1. Returns false if it can."""
    for way in (1, -1):  # first whether it is above y, and then whether it is below
        least, most = signed_bound(store, x, way * sign) + way * shift, -signed_bound(store, y, -way)
        if least > most:
            between = most + 1 if y == store[FOCUS] else least
            because_beyond(store, x, way * sign, between - way * shift)
            because_beyond(store, y, -way, 1 - between)
            return True
    low = max(signed_bound(store, x, sign) + shift, store[y + MIN])
    high = min(shift - signed_bound(store, x, -sign), store[y + MAX])
    if is_fixed(store, x) or is_fixed(store, y):
        because_fixed(store, x if is_fixed(store, x) else y)
    else:
        for way, end in ((1, low), (-1, -high)):
            if signed_bound(store, y, way) == end:
                because_beyond(store, y, way, end)
            else:
                because_beyond(store, x, way * sign, end - way * shift)
    for value in range(low, high + 1):
        if not contains(store, y, value):
            because_missing(store, y, value)
        elif contains(store, x, sign * (value - shift)):
            return False
        else:
            because_missing(store, x, sign * (value - shift))
    return True
