"""Finds the atoms that imply an event. They are left in the array REASONS."""

from typing import Any

from cp_queens.solvers.compiled.engine.atoms import TRUE, atom, equals, opposite, side_of, value_of
from cp_queens.solvers.compiled.engine.machine import call, cells_at
from cp_queens.solvers.compiled.engine.queue import WORK_LEFT
from cp_queens.solvers.compiled.engine.reasons import FOCUS, REASON_COUNT, REASON_ROOM, REASONS, because, because_domain
from cp_queens.solvers.compiled.engine.store import BASE, BITS, EFFORT, MAX, MIN, REFUTE, SCOPE, SIDE, Store
from cp_queens.solvers.jit import inlined
from cp_queens.solvers.lcg.clauses import clause_record
from cp_queens.solvers.lcg.events import side_record
from cp_queens.solvers.lcg.state import (
    ATOMS,
    BY_ATOM,
    BY_BOUNDS,
    BY_CLAUSE,
    BY_HOLES,
    BY_PROPAGATOR,
    CHECKER,
    EXPLAIN,
    LENGTH,
    NAMED_VALUE,
    NO_VALUE,
    OWNER,
    SCOPES,
)


@inlined
def explain(store: Store, statement: int, kind: int, reason: int, old_bound: int) -> None:
    """The atom may be weaker than that of the event. For a propagator, the domains must be as before the event."""
    store[REASON_COUNT] = 0
    side = side_of(statement)
    if kind == BY_PROPAGATOR:
        call(store[EXPLAIN], (store, reason, statement))
    elif kind == BY_ATOM:
        because(store, reason)
    elif kind == BY_CLAUSE:
        clause = clause_record(store, reason)
        for i in range(1, clause[LENGTH]):
            because(store, opposite(clause[ATOMS + i]))
    elif kind == BY_HOLES:
        because(store, atom(side, old_bound))
        for bound in range(old_bound, value_of(statement)):
            because(store, opposite(equals(store, side_record(store, side)[OWNER], -bound if side & 1 else bound)))
    elif kind == BY_BOUNDS:
        x, value = side_record(store, side)[OWNER], side_record(store, side)[NAMED_VALUE]
        because(store, atom(store[x + SIDE], value))
        because(store, atom(store[x + SIDE] + 1, -value))


def ask_propagator(store: Store, propagator: int, statement: int) -> int:
    """The kernel behind EXPLAIN: suppose the opposite of the atom, and let the propagator refute that.

    A failure is explained as the atom FALSE, whose opposite supposes nothing.
    """
    supposed = opposite(statement)
    side = side_of(supposed)
    x, value = side_record(store, side)[OWNER], side_record(store, side)[NAMED_VALUE]
    low, high = store[x + MIN], store[x + MAX]
    if supposed != TRUE:
        store[FOCUS] = x
    if value == NO_VALUE:
        store[x + MIN + (side & 1)] = -value_of(supposed) if side & 1 else value_of(supposed)
    elif side & 1:
        _flip_bit(store, x, value)
    else:
        store[x + MIN] = store[x + MAX] = value

    _refute(store, propagator)

    store[x + MIN], store[x + MAX] = low, high
    if value != NO_VALUE and side & 1:
        _flip_bit(store, x, value)
    reasons, count = cells_at(store[REASONS]), 0
    for i in range(store[REASON_COUNT]):
        if not _follows(store, supposed, reasons[i]):
            reasons[count] = reasons[i]
            count += 1
    store[REASON_COUNT] = count
    if store[CHECKER]:
        call(store[CHECKER], (store, propagator, statement))
    return 0


@inlined
def _refute(store: Store, propagator: int) -> None:
    store[REASON_COUNT] = 0
    store[WORK_LEFT] -= store[propagator + EFFORT]
    if not call(store[propagator + REFUTE], (store, propagator)) or store[REASON_COUNT] > store[REASON_ROOM]:
        store[REASON_COUNT] = 0
        scopes, place = cells_at(store[SCOPES]), store[propagator + SCOPE]
        while scopes[place] >> 32 == propagator:
            because_domain(store, scopes[place] & 0xFFFFFFFF)
            place += 1


@inlined
def _follows(store: Store, supposed: int, statement: int) -> Any:
    """Whether an atom that a propagator has named says no more than the supposition."""
    record = side_record(store, side_of(supposed))
    if record[NAMED_VALUE] != NO_VALUE and not supposed & 1:  # the supposition fixes the variable
        return side_record(store, side_of(statement))[OWNER] == record[OWNER]
    return side_of(statement) == side_of(supposed) and statement <= supposed


@inlined
def _flip_bit(store: Store, x: int, value: int) -> None:
    store[x + BITS + ((value - store[x + BASE]) >> 6)] ^= 1 << ((value - store[x + BASE]) & 63)
