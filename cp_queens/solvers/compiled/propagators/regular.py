"""An automaton accepts the values of some variables (Pesant, 2004). It need not be deterministic.

A forward pass marks the states that each prefix can reach. A backward pass keeps those that lead on to a final
state, and with them the values on their arcs.

    COUNT STATES ARC_COUNT | variables | value state next_state | ... | is_final for each state | marks

The arcs stand in rising order of value. There is a row of marks before each variable, and one after the last.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.store import FAILED, HUGE, ON_ANY, RAN, Store, contains, remove_between, within

COUNT, STATES, ARC_COUNT, VARIABLES = range(4)
UNREACHED, REACHED, USEFUL = range(3)


def post(
    layout: Layout, variables: Sequence[int], arcs: Iterable[tuple[int, int, int]], final: Collection[int]
) -> None:
    by_value = sorted([(value, state, following) for state, value, following in arcs if abs(value) < HUGE])
    states = 1 + max([max(arc[1:]) for arc in by_value], default=0)
    cells = [len(variables), states, len(by_value), *variables, *chain.from_iterable(by_value)]
    cells += [state in final for state in range(states)]
    watches, marks = [x + ON_ANY for x in variables], (len(variables) + 1) * states
    layout.post(propagate, cells, watches, scratch=marks, effort=1 + len(variables) * len(by_value))


def propagate(store: Store, own: int) -> int:
    count, states, arc_count = store[own + COUNT], store[own + STATES], store[own + ARC_COUNT]
    variables, arcs = cells_from(store, own + VARIABLES), cells_from(store, own + VARIABLES + count)
    is_final, marks = cells_from(arcs, 3 * arc_count), cells_from(arcs, 3 * arc_count + states)
    for mark in range((count + 1) * states):
        marks[mark] = UNREACHED
    marks[0] = REACHED
    for i in range(count):
        for arc in range(arc_count):
            if marks[i * states + arcs[3 * arc + 1]] and contains(store, variables[i], arcs[3 * arc]):
                marks[(i + 1) * states + arcs[3 * arc + 2]] = REACHED
    for state in range(states):
        marks[count * states + state] *= USEFUL * is_final[state]
    for i in range(count - 1, -1, -1):
        x, previous = variables[i], -HUGE
        for arc in range(arc_count):
            value, here, there = arcs[3 * arc], i * states + arcs[3 * arc + 1], (i + 1) * states + arcs[3 * arc + 2]
            if marks[here] and marks[there] == USEFUL and contains(store, x, value):
                if not remove_between(store, x, previous, value):
                    return FAILED
                marks[here], previous = USEFUL, value
        if not within(store, x, -HUGE, previous):
            return FAILED
    return RAN if marks[0] == USEFUL else FAILED
