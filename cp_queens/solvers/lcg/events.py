"""Makes atoms true, notes the cause of each as an event, and takes events back.

The atoms of one variable are kept in step with each other, and with its domain in the store:

- a value outside the bounds is missing;
- a bound is never a missing value;
- if the bounds meet, the variable equals that value.

So an atom that is not false can always be made true.
"""

from typing import Any

from cp_queens.solvers.compiled.engine.atoms import (
    BOUNDS,
    FIRST_BOUNDS,
    atom,
    equals,
    is_false,
    is_true,
    opposite,
    side_of,
    value_of,
)
from cp_queens.solvers.compiled.engine.machine import call, cells_at, cells_from, lowest
from cp_queens.solvers.compiled.engine.queue import clear
from cp_queens.solvers.compiled.engine.reasons import FOCUS
from cp_queens.solvers.compiled.engine.store import (
    BASE,
    BITS,
    IS_WIDE,
    MAX,
    MIN,
    NARROW,
    SIDE,
    TRAIL_TOP,
    Store,
    announce,
    bounds_without,
    contains,
    restore,
    value_from,
    value_up_to,
)
from cp_queens.solvers.jit import inlined
from cp_queens.solvers.lcg.activity import release
from cp_queens.solvers.lcg.state import (
    ATOM,
    BY_ATOM,
    BY_BOUNDS,
    BY_HOLES,
    BY_PROPAGATOR,
    CAUSE,
    CHECKER,
    CONFLICT_ATOM,
    CONFLICT_KIND,
    CONFLICT_REASON,
    EVENT_LEVEL,
    EVENT_SIZE,
    EVENT_TOP,
    EVENTS,
    EXPLAIN,
    FIRST_EVENT,
    FIRST_TRAIL,
    IMPLY,
    IS_HIDDEN,
    KIND,
    LAST_EVENT,
    LEVEL,
    LEVEL_SIZE,
    LEVELS,
    MARK,
    NAMED_VALUE,
    NEXT_EVENT,
    NO_VALUE,
    OLD_BOUND,
    OWNER,
    PREVIOUS,
    REASON,
    SIDE_SIZE,
    SIDES,
    STAMP,
)


@inlined
def side_record(store: Store, side: int) -> Any:
    return cells_from(cells_at(store[SIDES]), SIDE_SIZE * side)


@inlined
def event_record(store: Store, event: int) -> Any:
    return cells_from(cells_at(store[EVENTS]), event)


@inlined
def level_record(store: Store, level: int) -> Any:
    return cells_from(cells_at(store[LEVELS]), LEVEL_SIZE * level)


@inlined
def make_true(store: Store, statement: int, kind: int, reason: int) -> Any:
    """Returns false, and notes the conflict, if the atom is false."""
    return is_true(cells_at(store[BOUNDS]), statement) or call(store[IMPLY], (store, statement, kind, reason)) != 0


# The three kernels through which propagators change domains


def narrow(store: Store, x: int, low: int, high: int) -> int:
    store[FOCUS] = x
    if low > store[x + MAX]:
        return 0
    if low > store[x + MIN]:
        _infer(store, atom(store[x + SIDE], low))
    if high < store[x + MIN]:
        return 0
    if high < store[x + MAX]:
        _infer(store, atom(store[x + SIDE] + 1, -high))
    return 1


def erase(store: Store, x: int, start: int, gone: int) -> int:
    if store[x + IS_WIDE]:
        low, high = bounds_without(store, x, start, gone)
        return call(store[NARROW], (store, x, low, high))  # type: ignore[no-any-return]
    store[FOCUS] = x
    while gone:
        if not _infer(store, opposite(equals(store, x, start + lowest(gone)))):
            return 0
        gone &= gone - 1
    return 1


def assign(store: Store, x: int, value: int) -> int:
    if store[x + IS_WIDE] or not contains(store, x, value):
        return call(store[NARROW], (store, x, value, value))  # type: ignore[no-any-return]
    return _infer(store, equals(store, x, value))  # type: ignore[no-any-return]


@inlined
def _infer(store: Store, statement: int) -> Any:
    return call(store[IMPLY], (store, statement, BY_PROPAGATOR, store[CAUSE]))


# Forwards


def imply(store: Store, statement: int, kind: int, reason: int) -> int:
    """The kernel behind `make_true`. The atom is not true yet."""
    bounds = cells_at(store[BOUNDS])
    if is_false(bounds, statement):
        store[CONFLICT_ATOM], store[CONFLICT_KIND], store[CONFLICT_REASON] = statement, kind, reason
        return 0
    if kind == BY_PROPAGATOR and store[CHECKER]:  # otherwise an explanation is made only if a conflict needs it
        call(store[EXPLAIN], (store, reason, statement))
    _note(store, statement, kind, reason)
    record = side_record(store, side_of(statement))
    x, value = record[OWNER], record[NAMED_VALUE]
    side = store[x + SIDE]
    if value != NO_VALUE and side_of(statement) & 1:
        store[x + BITS + ((value - store[x + BASE]) >> 6)] &= ~(1 << ((value - store[x + BASE]) & 63))
    elif value != NO_VALUE:
        for bound in (atom(side, value), atom(side + 1, -value)):
            if not is_true(bounds, bound):
                _note(store, bound, BY_ATOM, statement)
    if not store[x + IS_WIDE]:
        _bring_in_step(store, x, statement if value != NO_VALUE else 0)
    announce(store, x, bounds[side], -bounds[side + 1])
    return 1


@inlined
def _bring_in_step(store: Store, x: int, equality: int) -> None:
    """Make the other atoms of a variable follow a change. The store still has the old bounds."""
    bounds, side = cells_at(store[BOUNDS]), store[x + SIDE]
    low, high = bounds[side], -bounds[side + 1]
    for value in range(store[x + MIN], low):
        if not is_false(bounds, equals(store, x, value)):
            _note(store, opposite(equals(store, x, value)), BY_ATOM, equality or atom(side, value + 1))
    for value in range(store[x + MAX], high, -1):
        if not is_false(bounds, equals(store, x, value)):
            _note(store, opposite(equals(store, x, value)), BY_ATOM, equality or atom(side + 1, 1 - value))
    least, most = value_from(store, x, low), value_up_to(store, x, high)
    if least > low:
        _note(store, atom(side, least), BY_HOLES, 0)
    if most < high:
        _note(store, atom(side + 1, -most), BY_HOLES, 0)
    if least == most and not is_true(bounds, equals(store, x, least)):
        _note(store, equals(store, x, least), BY_BOUNDS, 0)


@inlined
def _note(store: Store, statement: int, kind: int, reason: int) -> None:
    bounds, side, place = cells_at(store[BOUNDS]), side_of(statement), store[EVENT_TOP]
    record, event = side_record(store, side), event_record(store, place)
    event[ATOM], event[OLD_BOUND], event[PREVIOUS] = statement, bounds[side], record[LAST_EVENT]
    event[EVENT_LEVEL], event[KIND], event[REASON], event[MARK] = store[LEVEL], kind, reason, 0
    bounds[side], record[LAST_EVENT], store[EVENT_TOP] = value_of(statement), place, place + EVENT_SIZE


@inlined
def open_level(store: Store, is_hidden: bool) -> None:
    store[LEVEL] += 1
    level = level_record(store, store[LEVEL])
    level[FIRST_EVENT], level[FIRST_TRAIL], level[IS_HIDDEN], level[STAMP] = (
        store[EVENT_TOP],
        store[TRAIL_TOP],
        is_hidden,
        0,
    )


@inlined
def keep_for_good(store: Store) -> None:
    """The events of level 0 are never taken back and need no explanation, so they are dropped."""
    bounds, first_bounds = cells_at(store[BOUNDS]), cells_at(store[FIRST_BOUNDS])
    for event in range(EVENT_SIZE, store[EVENT_TOP], EVENT_SIZE):
        side = side_of(event_record(store, event)[ATOM])
        first_bounds[side], side_record(store, side)[LAST_EVENT] = bounds[side], 0
    store[EVENT_TOP] = store[NEXT_EVENT] = EVENT_SIZE
    store[TRAIL_TOP] = level_record(store, 0)[FIRST_TRAIL]


# Backwards


def backjump(store: Store, level: int) -> int:
    """Take back the levels above this one."""
    if level < store[LEVEL]:
        undo_events(store, level_record(store, level + 1)[FIRST_EVENT])
        restore(store, level_record(store, level + 1)[FIRST_TRAIL])
        clear(store)
        store[LEVEL], store[NEXT_EVENT] = level, store[EVENT_TOP]
    return 0


@inlined
def undo_events(store: Store, first: int) -> None:
    """Give the domains the state that they had before an event."""
    bounds = cells_at(store[BOUNDS])
    for place in range(store[EVENT_TOP] - EVENT_SIZE, first - 1, -EVENT_SIZE):
        event = event_record(store, place)
        side, old = side_of(event[ATOM]), event[OLD_BOUND]
        record = side_record(store, side)
        bounds[side], record[LAST_EVENT] = old, event[PREVIOUS]
        x, value = record[OWNER], record[NAMED_VALUE]
        if value == NO_VALUE:
            store[x + MIN + (side & 1)] = -old if side & 1 else old
        else:
            store[x + BITS + ((value - store[x + BASE]) >> 6)] |= 1 << ((value - store[x + BASE]) & 63)
        release(store, event[ATOM])
    store[EVENT_TOP] = first
