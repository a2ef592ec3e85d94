"""Turns a conflict into a clause.

A conflict is a set of atoms that cannot all be true. The analysis replaces the latest of them by its explanation, again
and again, until only one atom of the last level is left: the first unique implication point. The opposites of the
atoms are then the new clause.

The event of each atom in the set has a MARK, and NEEDED is the weakest bound that would do in its place.
"""

from typing import Any

from cp_queens.solvers.compiled.engine.atoms import FALSE, atom, opposite, side_of, value_of
from cp_queens.solvers.compiled.engine.machine import call, cells_at
from cp_queens.solvers.compiled.engine.queue import WORK_LEFT
from cp_queens.solvers.compiled.engine.reasons import REASON_COUNT, REASONS, because
from cp_queens.solvers.compiled.engine.store import Store
from cp_queens.solvers.jit import inlined
from cp_queens.solvers.lcg.activity import bump, decay
from cp_queens.solvers.lcg.clauses import add_clause, clause_record, put_weakest
from cp_queens.solvers.lcg.events import event_record, level_record, make_true, side_record, undo_events
from cp_queens.solvers.lcg.explanation import explain
from cp_queens.solvers.lcg.state import (
    ASSUMED,
    ATOM,
    BACKJUMP,
    BY_CLAUSE,
    BY_DECISION,
    BY_NOTHING,
    BY_PROPAGATOR,
    CONFLICT_ATOM,
    CONFLICT_KIND,
    CONFLICT_REASON,
    EVENT_LEVEL,
    EVENT_SIZE,
    EVENT_TOP,
    EVENTS,
    EXPLAIN,
    FLOOR,
    KIND,
    LAST_EVENT,
    LAST_USE,
    LEARNED,
    MARK,
    MARKED,
    NEEDED,
    NEW_CLAUSE,
    NEW_LENGTH,
    OLD_BOUND,
    PREVIOUS,
    REASON,
    STAMP,
)

UNMARKED, IN_CONFLICT, IMPLIED = range(3)


def analyse(store: Store) -> int:
    """Learn a clause from the conflict, jump back, and let the clause make its first atom true. Returns 1.

    If the conflict lies at a level from which no jump is allowed, this goes back to that level and returns 0.
    """
    _explain_conflict(store)
    reasons, level = cells_at(store[REASONS]), ASSUMED
    for i in range(store[REASON_COUNT]):
        level = max(level, event_record(store, _event_of(store, reasons[i]))[EVENT_LEVEL])
    call(store[BACKJUMP], (store, level))
    if level <= max(ASSUMED, store[FLOOR]):
        return 0
    point, count = _resolve(store, level)
    _write_clause(store, point, count)
    _learn(store)
    decay(store)
    return 1


@inlined
def _explain_conflict(store: Store) -> None:
    if store[CONFLICT_KIND] == BY_PROPAGATOR:
        call(store[EXPLAIN], (store, store[CONFLICT_REASON], FALSE))
    else:
        _explain_again(store, store[CONFLICT_ATOM], store[CONFLICT_KIND], store[CONFLICT_REASON], 0)
        because(store, opposite(store[CONFLICT_ATOM]))


@inlined
def _explain_again(store: Store, statement: int, kind: int, reason: int, old_bound: int) -> None:
    """Explain, and note that the clause was of use."""
    explain(store, statement, kind, reason, old_bound)
    if kind == BY_CLAUSE:
        clause_record(store, reason)[LAST_USE] = store[LEARNED]


@inlined
def _event_of(store: Store, statement: int) -> Any:
    """The event that made an atom true, or 0 if the atom was true before the first decision."""
    events, event = cells_at(store[EVENTS]), side_record(store, side_of(statement))[LAST_EVENT]
    while event and events[event + OLD_BOUND] >= value_of(statement):
        event = events[event + PREVIOUS]
    return event


@inlined
def _needed_atom(event: Any) -> Any:
    return atom(side_of(event[ATOM]), event[NEEDED])


@inlined
def _resolve(store: Store, level: int) -> tuple[int, int]:
    """Returns the event of the implication point, and how many events of earlier levels are listed in MARKED."""
    reasons, marked = cells_at(store[REASONS]), cells_at(store[MARKED])
    place, count, open_events = store[EVENT_TOP], 0, 0
    while True:
        store[WORK_LEFT] -= 8 * store[REASON_COUNT]
        for i in range(store[REASON_COUNT]):
            cause = _event_of(store, reasons[i])
            event = event_record(store, cause)
            if event[MARK]:
                event[NEEDED] = max(event[NEEDED], value_of(reasons[i]))
            elif cause:
                event[MARK], event[NEEDED] = IN_CONFLICT, value_of(reasons[i])
                bump(store, reasons[i])
                if event[EVENT_LEVEL] == level:
                    open_events += 1
                else:
                    marked[count] = cause
                    count += 1
        place -= EVENT_SIZE
        while not event_record(store, place)[MARK]:
            place -= EVENT_SIZE
        event, open_events = event_record(store, place), open_events - 1
        if not open_events:
            return place, count
        if event[KIND] == BY_PROPAGATOR:
            undo_events(store, place)
        _explain_again(store, _needed_atom(event), event[KIND], event[REASON], event[OLD_BOUND])


@inlined
def _write_clause(store: Store, point: int, count: int) -> None:
    """Write the clause into NEW_CLAUSE, without the atoms that the others imply."""
    atoms, marked, all_marked = cells_at(store[NEW_CLAUSE]), cells_at(store[MARKED]), count
    for i in range(count):
        level_record(store, event_record(store, marked[i])[EVENT_LEVEL])[STAMP] = store[LEARNED] + 1
    length = put_weakest(store, atoms, 0, opposite(_needed_atom(event_record(store, point))))
    for i in range(count):
        is_implied, all_marked = _is_implied(store, marked[i], all_marked)
        if not is_implied:
            length = put_weakest(store, atoms, length, opposite(_needed_atom(event_record(store, marked[i]))))
    for i in range(all_marked):
        event_record(store, marked[i])[MARK] = UNMARKED
    store[NEW_LENGTH] = length


@inlined
def _is_implied(store: Store, first: int, all_marked: int) -> tuple[bool, int]:
    """Whether the other atoms of the conflict imply an event (Sörensson and Biere, 2009). The events that lie between
    are marked as IMPLIED, and are added to MARKED. Returns its new length too.

    A propagator is not asked, because it could answer only in the domains of an earlier level.
    """
    reasons, marked = cells_at(store[REASONS]), cells_at(store[MARKED])
    event, done, end = event_record(store, first), all_marked, all_marked
    while event[KIND] >= BY_CLAUSE:
        explain(store, event[ATOM], event[KIND], event[REASON], event[OLD_BOUND])
        store[WORK_LEFT] -= 2 * store[REASON_COUNT]
        for i in range(store[REASON_COUNT]):
            place = _event_of(store, reasons[i])
            cause = event_record(store, place)
            if not place or cause[MARK] == IMPLIED or (cause[MARK] and cause[NEEDED] >= value_of(reasons[i])):
                continue
            is_near = level_record(store, cause[EVENT_LEVEL])[STAMP] == store[LEARNED] + 1
            if cause[MARK] or cause[KIND] < BY_CLAUSE or not is_near:
                for j in range(all_marked, end):
                    event_record(store, marked[j])[MARK] = UNMARKED
                return False, all_marked
            cause[MARK], marked[end] = IMPLIED, place
            end += 1
        if done == end:
            return True, end
        event, done = event_record(store, marked[done]), done + 1
    return False, all_marked


@inlined
def _learn(store: Store) -> None:
    """Jump back to the latest level among the other atoms. There the clause has only its first atom left."""
    atoms, length = cells_at(store[NEW_CLAUSE]), store[NEW_LENGTH]
    store[LEARNED] += 1
    latest, glue = 0, 1
    for i in range(1, length):
        level = event_record(store, _event_of(store, opposite(atoms[i])))[EVENT_LEVEL]
        glue += level_record(store, level)[STAMP] != -store[LEARNED]
        level_record(store, level)[STAMP] = -store[LEARNED]
        if level > latest:
            latest, atoms[1], atoms[i] = level, atoms[i], atoms[1]
    call(store[BACKJUMP], (store, max(latest, store[FLOOR])))
    if length == 1:
        make_true(store, atoms[0], BY_NOTHING, 0)
    else:
        place = add_clause(store, atoms, length, glue, store[LEARNED])
        make_true(store, atoms[0], BY_CLAUSE, place)


def find_core(store: Store) -> int:
    """After a conflict among the assumptions: list those that it rests on in MARKED, and return how many."""
    reasons, core, count, place = cells_at(store[REASONS]), cells_at(store[MARKED]), 0, store[EVENT_TOP]
    if store[CONFLICT_KIND] == BY_DECISION:
        core[0], count = store[CONFLICT_REASON], 1
    while True:
        for i in range(store[REASON_COUNT]):
            cause = _event_of(store, reasons[i])
            if cause:
                event = event_record(store, cause)
                event[NEEDED] = max(event[NEEDED], value_of(reasons[i])) if event[MARK] else value_of(reasons[i])
                event[MARK] = IN_CONFLICT
        place -= EVENT_SIZE
        while place and not event_record(store, place)[MARK]:
            place -= EVENT_SIZE
        if not place:
            return count
        event = event_record(store, place)
        undo_events(store, place)
        explain(store, _needed_atom(event), event[KIND], event[REASON], event[OLD_BOUND])
        if event[KIND] == BY_DECISION:
            core[count] = event[REASON]
            count += 1
