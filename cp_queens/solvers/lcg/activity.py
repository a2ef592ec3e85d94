"""Chooses decisions by activity: the variable that took part in the most recent conflicts comes first.

This is VSIDS (Moskewicz and others, 2001). The variables are in a heap, by their numbers: `side >> 1`. A decision is
about the pivot of a variable, which is the atom that it last had in a conflict. It gives the pivot the truth value that
it has at the variable's phase, which is a value that the variable had before.
"""

from typing import Any

from cp_queens.solvers.compiled.engine.atoms import BOUNDS, is_false, is_true, opposite, side_of, value_of
from cp_queens.solvers.compiled.engine.machine import cells_at, floats_at
from cp_queens.solvers.compiled.engine.store import Store
from cp_queens.solvers.jit import inlined
from cp_queens.solvers.lcg.state import (
    ACTIVITIES,
    HEAP,
    HEAP_PLACES,
    HEAP_SIZE,
    MAY_BRANCH,
    PHASES,
    PIVOTS,
    VARIABLE_COUNT,
)

INCREMENT = 0
"""Variable 0 is a constant. Its cell in ACTIVITIES holds what one conflict adds."""
GROWTH = 1.05
"""Each conflict counts this many times as much as the one before."""
MOST = 1e100


@inlined
def bump(store: Store, statement: int) -> None:
    """Note that an atom takes part in a conflict."""
    variable, activities = side_of(statement) >> 1, floats_at(store[ACTIVITIES])
    if cells_at(store[MAY_BRANCH])[variable]:
        activities[variable] += activities[INCREMENT]
        cells_at(store[PIVOTS])[variable] = statement
        _rise(store, variable)


@inlined
def decay(store: Store) -> None:
    activities = floats_at(store[ACTIVITIES])
    activities[INCREMENT] *= GROWTH
    if activities[INCREMENT] > MOST:
        for variable in range(store[VARIABLE_COUNT]):
            activities[variable] /= MOST


@inlined
def release(store: Store, statement: int) -> None:
    """An atom is taken back. The phase remembers it, and the variable can be chosen again."""
    variable, phases, value = side_of(statement) >> 1, cells_at(store[PHASES]), value_of(statement)
    phases[variable] = min(phases[variable], -value) if statement & 1 else max(phases[variable], value)
    if not cells_at(store[HEAP_PLACES])[variable] and cells_at(store[PIVOTS])[variable]:
        _rise(store, variable)


@inlined
def most_active(store: Store, phases: Any) -> Any:
    """The next decision, or 0 if every pivot is decided."""
    bounds, heap = cells_at(store[BOUNDS]), cells_at(store[HEAP])
    while store[HEAP_SIZE]:
        pivot, phase = cells_at(store[PIVOTS])[heap[1]], phases[heap[1]]
        if not (is_true(bounds, pivot) or is_false(bounds, pivot)):
            return pivot if (-phase if pivot & 1 else phase) >= value_of(pivot) else opposite(pivot)
        _drop_first(store)
    return 0


@inlined
def _rise(store: Store, variable: int) -> None:
    """Put a variable into the heap, or move it up. The heap begins at place 1, and place 0 means outside."""
    heap, places, activities = cells_at(store[HEAP]), cells_at(store[HEAP_PLACES]), floats_at(store[ACTIVITIES])
    place = places[variable]
    if not place:
        place = store[HEAP_SIZE] = store[HEAP_SIZE] + 1
    while place > 1 and activities[heap[place >> 1]] < activities[variable]:
        heap[place] = parent = heap[place >> 1]
        places[parent], place = place, place >> 1
    heap[place], places[variable] = variable, place


@inlined
def _drop_first(store: Store) -> None:
    heap, places, activities = cells_at(store[HEAP]), cells_at(store[HEAP_PLACES]), floats_at(store[ACTIVITIES])
    first, last, size, place = heap[1], heap[store[HEAP_SIZE]], store[HEAP_SIZE] - 1, 1
    while 2 * place <= size:
        child = 2 * place + (2 * place < size and activities[heap[2 * place + 1]] > activities[heap[2 * place]])
        if activities[heap[child]] <= activities[last]:
            break
        heap[place] = heap[child]
        places[heap[place]], place = place, child
    heap[place], places[last] = last, place
    places[first], store[HEAP_SIZE] = 0, size
