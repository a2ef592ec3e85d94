"""The search: decide, propagate, and learn from each conflict. It can stop at any point, and go on from there.

A decision is the first of these that is still open:

1. a wish. The caller gives those, such as the values of a hint;
2. after a quick run of better solutions, a cost that is better by a whole STRIDE;
3. the most active variable, if this run goes BY_ACTIVITY;
4. the next candidate of the model's search.

To list solutions, the search adds no clause that forbids one. It takes back the last decision, and puts the opposite on
the level before (Gebser and others, 2007). That level is the FLOOR, and no jump goes below it.
"""

from typing import Any

from cp_queens.solvers.compiled.engine.atoms import (
    BOUNDS,
    MAX_VALUE,
    atom,
    equals,
    is_false,
    is_true,
    opposite,
    side_of,
    value_of,
)
from cp_queens.solvers.compiled.engine.branching import IS_GUIDED, decision, next_candidate
from cp_queens.solvers.compiled.engine.literals import AT_MOST, EQUAL
from cp_queens.solvers.compiled.engine.machine import call, cells_at
from cp_queens.solvers.compiled.engine.queue import PAUSED, WORK_LEFT, must_pause, next_propagator, run
from cp_queens.solvers.compiled.engine.search import (
    BATCH,
    CEILING,
    COST,
    DEAD_ENDS,
    DECLARED,
    DECLARED_COUNT,
    FOUND,
    HIDDEN,
    NODES,
    RESTART_AT,
    ROOT_BOUND,
    begin_run,
    record,
)
from cp_queens.solvers.compiled.engine.store import FAILED, GUIDE, MAX, MIN, SETTLED, SIDE, Store, save
from cp_queens.solvers.jit import inlined
from cp_queens.solvers.lcg.activity import most_active
from cp_queens.solvers.lcg.events import event_record, keep_for_good, level_record, make_true, open_level
from cp_queens.solvers.lcg.state import (
    ANALYSE,
    ASSUMED,
    ASSUMES_AT_ONCE,
    ASSUMPTION_COUNT,
    ASSUMPTIONS,
    ATOM,
    BACKJUMP,
    BEST_VALUES,
    BY_ACTIVITY,
    BY_DECISION,
    BY_PROPAGATOR,
    CAUSE,
    CEILING_IN_USE,
    CEILING_LEVEL,
    CLAUSE_LIMIT,
    CLAUSE_TOP,
    CONFLICT_KIND,
    CONFLICT_LIMIT,
    CONFLICT_REASON,
    EVENT_LIMIT,
    EVENT_TOP,
    FIRST_EVENT,
    FLOOR,
    FORGET,
    GOAL,
    IS_HIDDEN,
    LEARNED_CELLS,
    LEARNED_LIMIT,
    LEVEL,
    NEXT_ASSUMPTION,
    NEXT_EVENT,
    NEXT_WISH,
    PHASES,
    SEARCH,
    STRIDE,
    VARIABLE_COUNT,
    VISIT_CLAUSES,
    WISH_COUNT,
    WISHES,
)

ONE, BEST, ALL = range(3)
"""The goals: which solutions are wanted."""
SEARCHES = ("free", "model", "activity")
FREE = SEARCHES.index("free")
ENDED, GOES_ON = range(2)
_SOLVED = -1
THE_CEILING = -1
"""In a core, this stands for the limit on the cost."""
AS_HIGH_AS_POSSIBLE = -MAX_VALUE
"""A wish with this value asks for the highest value that its side can still take."""
MOST_LEARNED_CELLS = 8_000_000


def advance(store: Store) -> int:
    """Search until the work is used up, the batch is full, or an array needs more room; or to the end."""
    while True:
        outcome = _propagate(store)
        if outcome == PAUSED:
            return GOES_ON
        if outcome == SETTLED:
            outcome = _step(store)
        if outcome == FAILED:
            store[DEAD_ENDS] += 1
            if not store[LEVEL] or not (call(store[ANALYSE], (store,)) or _flip(store)):
                return ENDED
            if store[DEAD_ENDS] >= store[CONFLICT_LIMIT]:
                return GOES_ON
        elif outcome == _SOLVED:
            if store[GOAL] == BEST:
                _ask_for_better(store)
                continue
            record(store)
            if store[GOAL] == ONE:
                _remember(store)
                return GOES_ON
            while level_record(store, store[LEVEL])[IS_HIDDEN]:  # other hidden values would give the same solution
                call(store[BACKJUMP], (store, store[LEVEL] - 1))
            if not _flip(store):
                return ENDED
            if store[FOUND] == store[BATCH]:
                return GOES_ON


@inlined
def _propagate(store: Store) -> Any:
    """The clauses are the cheapest, so they see each event before the next propagator runs."""
    while True:
        if store[NEXT_EVENT] < store[EVENT_TOP]:
            outcome = call(store[VISIT_CLAUSES], (store,))
            if outcome != SETTLED:
                return outcome
        if not store[LEVEL]:
            keep_for_good(store)
        if must_pause(store) or store[CLAUSE_TOP] >= store[CLAUSE_LIMIT]:
            return PAUSED
        store[CAUSE] = propagator = next_propagator(store)
        if not propagator:
            return SETTLED
        if not run(store, propagator):
            store[CONFLICT_KIND], store[CONFLICT_REASON] = BY_PROPAGATOR, propagator
            return FAILED


@inlined
def _step(store: Store) -> int:
    """Do the next thing after propagation has settled. Returns SETTLED, FAILED or _SOLVED."""
    cost, holds = store[COST], True
    if store[LEVEL] <= store[CEILING_LEVEL]:
        store[ROOT_BOUND], store[CEILING_IN_USE] = store[cost + MIN], store[CEILING]
    if store[CEILING] < store[CEILING_IN_USE]:
        call(store[BACKJUMP], (store, store[CEILING_LEVEL]))
    elif store[LEVEL] == store[CEILING_LEVEL] and store[CEILING] < store[cost + MAX]:
        holds = make_true(store, atom(store[cost + SIDE] + 1, -store[CEILING]), BY_DECISION, THE_CEILING)
    elif not store[LEVEL]:
        open_level(store, False)
    elif store[NEXT_ASSUMPTION] < store[ASSUMPTION_COUNT]:
        holds = _assume(store)
    elif store[DEAD_ENDS] >= store[RESTART_AT]:
        _restart(store)
    elif store[LEARNED_CELLS] > store[LEARNED_LIMIT]:
        call(store[FORGET], (store,))
        store[LEARNED_LIMIT] = min(store[LEARNED_LIMIT] * 11 // 10, MOST_LEARNED_CELLS)
    elif not _decide(store):
        return _SOLVED
    return SETTLED if holds else FAILED


@inlined
def _assume(store: Store) -> Any:
    """To propagate after each assumption gives smaller cores. To make them all true at once is quicker."""
    while True:
        number = store[NEXT_ASSUMPTION]
        save(store, NEXT_ASSUMPTION, number + 1)
        holds = make_true(store, cells_at(store[ASSUMPTIONS])[number], BY_DECISION, number)
        has_room = store[EVENT_TOP] < store[EVENT_LIMIT] and not must_pause(store)
        if not (holds and has_room and store[ASSUMES_AT_ONCE] and number + 1 < store[ASSUMPTION_COUNT]):
            return holds


@inlined
def _decide(store: Store) -> bool:
    """Returns false if all variables are fixed."""
    statement, is_hidden = _next_wish(store) or _long_stride(store), False
    if not statement and store[BY_ACTIVITY]:
        statement = most_active(store, cells_at(store[BEST_VALUES if store[IS_GUIDED] else PHASES]))
    if not statement:
        candidate = next_candidate(store)
        if not candidate:
            return False
        x, is_hidden = store[candidate], candidate >= store[HIDDEN]
        relation, number = decision(store, candidate)
        statement = equals(store, x, number) if relation == EQUAL else atom(store[x + SIDE] + 1, -number)
        statement = statement if relation in (EQUAL, AT_MOST) else opposite(statement)
    store[NODES] += 1
    store[WORK_LEFT] -= 8
    open_level(store, is_hidden)
    make_true(store, statement, BY_DECISION, 0)
    return True


@inlined
def _is_open(store: Store, statement: int) -> Any:
    return not (is_true(cells_at(store[BOUNDS]), statement) or is_false(cells_at(store[BOUNDS]), statement))


@inlined
def _next_wish(store: Store) -> Any:
    number = store[NEXT_WISH]
    while number < store[WISH_COUNT] and not _is_open(store, _wish(store, number)):
        number += 1
    if number != store[NEXT_WISH]:
        save(store, NEXT_WISH, number)
    return _wish(store, number) if number < store[WISH_COUNT] else 0


@inlined
def _wish(store: Store, number: int) -> Any:
    wish = cells_at(store[WISHES])[number]
    side = side_of(wish)
    return atom(side, -cells_at(store[BOUNDS])[side ^ 1]) if value_of(wish) == AS_HIGH_AS_POSSIBLE else wish


@inlined
def _long_stride(store: Store) -> Any:
    cost = store[COST]
    if store[STRIDE] < 2 or store[LEVEL] > ASSUMED:
        return 0
    aim = max(store[CEILING] + 1 - store[STRIDE], (store[cost + MIN] + store[cost + MAX]) >> 1)
    return atom(store[cost + SIDE] + 1, -aim) if aim < store[cost + MAX] else 0


@inlined
def _flip(store: Store) -> bool:
    """Nothing is left below the last decision, so go on with its opposite. Returns false if there is no decision."""
    if store[LEVEL] <= ASSUMED:
        return False
    last_decision = event_record(store, level_record(store, store[LEVEL])[FIRST_EVENT])[ATOM]
    store[FLOOR] = store[LEVEL] - 1
    call(store[BACKJUMP], (store, store[FLOOR]))
    make_true(store, opposite(last_decision), BY_DECISION, 0)
    return True


@inlined
def _restart(store: Store) -> None:
    call(store[BACKJUMP], (store, max(ASSUMED, store[FLOOR])))
    begin_run(store)
    store[STRIDE] = store[WISH_COUNT] = 0
    if store[SEARCH] == FREE:
        store[BY_ACTIVITY] ^= 1


@inlined
def _remember(store: Store) -> None:
    """Keep the values of a solution, so that later decisions can try them first."""
    bounds, best = cells_at(store[BOUNDS]), cells_at(store[BEST_VALUES])
    for variable in range(store[VARIABLE_COUNT]):
        best[variable] = bounds[2 * variable]
    for i in range(store[DECLARED_COUNT]):
        x = store[store[DECLARED] + i]
        store[x + GUIDE] = store[x + MIN]
    store[WORK_LEFT] -= store[VARIABLE_COUNT]


@inlined
def _ask_for_better(store: Store) -> None:
    """Only the last solution of a slice is handed over."""
    store[FOUND] = 0
    record(store)
    _remember(store)
    store[CEILING] = store[store[COST] + MIN] - 1
    store[STRIDE] = min(2 * store[STRIDE], 1 << 40) or 1
    store[IS_GUIDED], store[WISH_COUNT] = True, 0
    call(store[BACKJUMP], (store, store[CEILING_LEVEL]))
