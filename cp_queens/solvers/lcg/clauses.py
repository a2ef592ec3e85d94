"""The clauses of the model and the learned clauses. A clause has at most one atom of each side.

A clause watches its first two atoms, and is visited only when one of them becomes false. A watch is two cells:

    BLOCKER     another atom of the clause. While it is true, the clause need not be read.
    TRIGGER     packed like an atom: the bound that makes the watched atom false, and the clause in place of the side.

The trigger of a clause with two atoms has no clause, because the blocker says all. A side has several watch lists,
each for a stretch of bounds, so a bound that moves a little visits few watches.
"""

from typing import Any

from cp_queens.solvers.compiled.engine.atoms import (
    BOUNDS,
    FIRST_BOUNDS,
    atom,
    is_false,
    is_true,
    opposite,
    side_of,
    value_of,
)
from cp_queens.solvers.compiled.engine.machine import cells_at, cells_from
from cp_queens.solvers.compiled.engine.queue import PAUSED, PROPAGATIONS, WORK_LEFT
from cp_queens.solvers.compiled.engine.store import FAILED, SETTLED, Store
from cp_queens.solvers.jit import inlined
from cp_queens.solvers.lcg.events import event_record, make_true, side_record
from cp_queens.solvers.lcg.state import (
    ATOM,
    ATOMS,
    BY_ATOM,
    BY_CLAUSE,
    BY_NOTHING,
    CLAUSE_TOP,
    CLAUSES,
    END,
    EVENT_LIMIT,
    EVENT_SIZE,
    EVENT_TOP,
    FIRST_LIST,
    GLUE,
    KIND,
    LAST_LIST,
    LAST_USE,
    LEARNED,
    LEARNED_CELLS,
    LENGTH,
    LIST_COUNT,
    LIST_SIZE,
    LISTS,
    NEW_CLAUSE,
    NEXT_EVENT,
    OLD_BOUND,
    ORIGIN,
    PLACE_IN_CLAUSE,
    REASON,
    ROOM_END,
    SHIFT,
    START,
    VARIABLE_COUNT,
    WATCH_LIMIT,
    WATCH_TOP,
    WATCHES,
)


@inlined
def clause_record(store: Store, place: int) -> Any:
    return cells_from(cells_at(store[CLAUSES]), place)


def visit_clauses(store: Store) -> int:
    """Show each new event to the clauses that watch it. Returns SETTLED, FAILED, or PAUSED if room runs short."""
    while store[NEXT_EVENT] < store[EVENT_TOP]:
        if store[WATCH_TOP] >= store[WATCH_LIMIT] or store[EVENT_TOP] >= store[EVENT_LIMIT] or store[WORK_LEFT] <= 0:
            return PAUSED
        event = event_record(store, store[NEXT_EVENT])
        store[NEXT_EVENT] += EVENT_SIZE
        store[WORK_LEFT] -= 8
        store[PROPAGATIONS] += 1
        side, old, new = side_of(event[ATOM]), event[OLD_BOUND], value_of(event[ATOM])
        for place in range(_list_for(store, side, old + 1), _list_for(store, side, new) + 1, LIST_SIZE):
            if not _visit(store, cells_from(cells_at(store[LISTS]), place), side, old, new):
                return FAILED
    return SETTLED


@inlined
def _visit(store: Store, watch_list: Any, side: int, old: int, new: int) -> bool:
    """Visit the watches that a bound triggers as it moves from `old` to `new`. Returns false after a conflict."""
    bounds, watches, holds = cells_at(store[BOUNDS]), cells_at(store[WATCHES]), True
    kept = watch_list[START]
    store[WORK_LEFT] -= (watch_list[END] - kept) >> 1
    for watch in range(kept, watch_list[END], 2):
        blocker, trigger = watches[watch], watches[watch + 1]
        if not is_true(bounds, blocker) and old < value_of(trigger) <= new and holds:
            cause, place = atom(side, value_of(trigger)), side_of(trigger)
            if not place:
                holds = make_true(store, blocker, BY_ATOM, cause)
            else:
                atoms, watched = cells_from(clause_record(store, place), ATOMS), opposite(cause)
                blocker = atoms[0] ^ atoms[1] ^ watched
                if not is_true(bounds, blocker):
                    length, other = atoms[LENGTH - ATOMS], 2
                    while other < length and is_false(bounds, atoms[other]):
                        other += 1
                    store[WORK_LEFT] -= 2 + (other >> 1)
                    if other < length:
                        atoms[0], atoms[1], atoms[other] = blocker, atoms[other], watched
                        _watch(store, atoms[1], blocker, place)
                        continue
                    atoms[0], atoms[1] = blocker, watched
                    holds = make_true(store, blocker, BY_CLAUSE, place)
        watches[kept], watches[kept + 1] = blocker, trigger
        kept += 2
    watch_list[END] = kept
    return holds


@inlined
def _list_for(store: Store, side: int, bound: int) -> Any:
    record = side_record(store, side)
    return min(record[FIRST_LIST] + LIST_SIZE * (max(bound - record[ORIGIN], 0) >> record[SHIFT]), record[LAST_LIST])


@inlined
def _empty_lists(store: Store) -> None:
    """The lists of each side share anew the bounds that it can still reach."""
    lists, first_bounds = cells_at(store[LISTS]), cells_at(store[FIRST_BOUNDS])
    for cell in range(LIST_SIZE * store[LIST_COUNT]):
        lists[cell] = 0
    for side in range(2 * store[VARIABLE_COUNT]):
        record, steps = side_record(store, side), -first_bounds[side ^ 1] - first_bounds[side]
        record[ORIGIN], record[SHIFT] = first_bounds[side] + 1, 0
        while record[FIRST_LIST] + LIST_SIZE * ((steps - 1) >> record[SHIFT]) > record[LAST_LIST]:
            record[SHIFT] += 1
    store[WATCH_TOP] = 0


@inlined
def _watch(store: Store, watched: int, blocker: int, place: int) -> None:
    """A list that is full moves to the top of the watches, with twice the room."""
    cause, watches = opposite(watched), cells_at(store[WATCHES])
    watch_list = cells_from(cells_at(store[LISTS]), _list_for(store, side_of(cause), value_of(cause)))
    start, end = watch_list[START], watch_list[END]
    if end == watch_list[ROOM_END]:
        top, length = store[WATCH_TOP], end - start
        for i in range(length):
            watches[top + i] = watches[start + i]
        watch_list[START], end = top, top + length
        watch_list[ROOM_END] = store[WATCH_TOP] = top + 2 * length + 4
    watches[end], watches[end + 1], watch_list[END] = blocker, atom(place, value_of(cause)), end + 2


@inlined
def _watch_clause(store: Store, place: int) -> None:
    clause = clause_record(store, place)
    for i in range(2):
        _watch(store, clause[ATOMS + i], clause[ATOMS + 1 - i], place if clause[LENGTH] > 2 else 0)
    if clause[GLUE]:
        store[LEARNED_CELLS] += _weight(clause)


@inlined
def add_clause(store: Store, atoms: Any, length: int, glue: int, last_use: int) -> Any:
    """Returns the place of the clause, which has at least two atoms."""
    place = store[CLAUSE_TOP]
    clause = clause_record(store, place)
    clause[LENGTH], clause[GLUE], clause[LAST_USE] = length, glue, last_use
    for i in range(length):
        clause[ATOMS + i] = atoms[i]
    store[CLAUSE_TOP] += ATOMS + length
    _watch_clause(store, place)
    return place


def load(store: Store, address: int, size: int) -> int:
    """Add the clauses of an array at level 0, without their false and repeated atoms. Returns 0 if one cannot hold."""
    _empty_lists(store)
    bounds, atoms, given, place = cells_at(store[BOUNDS]), cells_at(store[NEW_CLAUSE]), cells_at(address), 0
    while place < size:
        clause, length, holds = cells_from(given, place), 0, False
        place += ATOMS + clause[LENGTH]
        for i in range(clause[LENGTH]):
            statement = clause[ATOMS + i]
            holds |= is_true(bounds, statement)
            if not is_false(bounds, statement):
                length = put_weakest(store, atoms, length, statement)
        if holds:
            continue
        if length > 1:
            add_clause(store, atoms, length, clause[GLUE], clause[LAST_USE])
        elif not (length and make_true(store, atoms[0], BY_NOTHING, 0)):
            return 0
    return 1


@inlined
def put_weakest(store: Store, atoms: Any, length: int, statement: int) -> int:
    """Put an atom into a clause, and return the new length. Of two atoms of one side, the weaker is enough."""
    record = side_record(store, side_of(statement))
    place = record[PLACE_IN_CLAUSE]
    if place < length and side_of(atoms[place]) == side_of(statement):
        atoms[place] = min(atoms[place], statement)
        return length
    atoms[length], record[PLACE_IN_CLAUSE] = statement, length
    return length + 1


# Forgetting


@inlined
def _weight(clause: Any) -> Any:
    """About how many cells a clause takes, with its watches."""
    return clause[LENGTH] + 16


@inlined
def _worth(clause: Any) -> Any:
    """A clause with low glue counts as if it had been used later (Audemard and Simon, 2009)."""
    return clause[LAST_USE] + 200_000 // clause[GLUE] ** 2


def forget(store: Store) -> int:
    """Drop the less useful half of the learned clauses, and those that always hold. Then watch the rest anew."""
    least_worth, first_bounds = _middle_worth(store), cells_at(store[FIRST_BOUNDS])
    # A clause that is the reason of an event must stay. Its LAST_USE tells which event, until it has moved.
    for event in range(EVENT_SIZE, store[EVENT_TOP], EVENT_SIZE):
        if event_record(store, event)[KIND] == BY_CLAUSE:
            clause_record(store, event_record(store, event)[REASON])[LAST_USE] = -event
    _empty_lists(store)
    place, end = 1, store[CLAUSE_TOP]
    store[CLAUSE_TOP], store[LEARNED_CELLS] = 1, 0
    while place < end:
        clause = clause_record(store, place)
        length, last_use = clause[LENGTH], clause[LAST_USE]
        place += ATOMS + length
        is_useful, kept = not clause[GLUE] or _worth(clause) >= least_worth, 0
        for i in range(length):
            clause[ATOMS + kept] = statement = clause[ATOMS + i]
            is_useful &= not is_true(first_bounds, statement)
            kept += i < 2 or not is_false(first_bounds, statement)
        if last_use < 0:
            event_record(store, -last_use)[REASON], last_use, is_useful = store[CLAUSE_TOP], store[LEARNED], True
        if is_useful:
            add_clause(store, cells_from(clause, ATOMS), kept, clause[GLUE], last_use)
    store[WORK_LEFT] -= end
    return 0


@inlined
def _middle_worth(store: Store) -> Any:
    """The learned clauses that are worth at least this have at most half of the weight."""
    low, high = 0, store[LEARNED] + 200_001
    while low < high:
        middle, weight, place = (low + high) >> 1, 0, 1
        while place < store[CLAUSE_TOP]:
            clause = clause_record(store, place)
            place += ATOMS + clause[LENGTH]
            if clause[GLUE] and _worth(clause) >= middle:
                weight += _weight(clause)
        low, high = (middle + 1, high) if 2 * weight > store[LEARNED_CELLS] else (low, middle)
    return low
