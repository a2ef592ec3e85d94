"""The search for projects, whose resources run several tasks at once.

It keeps a population of schedules. A new one takes the order of one parent, except in a window of time, where it takes
the order of another (Debels and Vanhoucke, 2007). It is then improved backwards and forwards: the tasks are placed as
late as they can be, last end first, and then as early as they can be, first start first (Valls and others, 2005).
"""

from typing import Any, NamedTuple

from cp_queens.solvers.jit import below, inlined, kernel
from cp_queens.solvers.tabu.arrays import IMPROVED_AT, MAKESPAN, STEPS, Best, Cells, Problem, zeros
from cp_queens.solvers.tabu.serial import Serial, place_all

SIZE = 80
TIES = 8
"""A priority is a time multiplied by this, plus a random number that breaks ties."""
STALL = 100 * SIZE
"""After so many new schedules without a better one in the population, the search begins again."""
BORN, CHANGED_AT = range(2)


class Population(NamedTuple):
    starts: Cells
    makespans: Cells
    sums: Cells
    """The sum of the starts. Two schedules with the same makespan and sum count as the same."""
    urgency: Cells
    """The priorities of the greedy schedule."""
    counters: Cells
    rng: Any


def new_population(urgency: Cells, rng: Any) -> Population:
    return Population(zeros(SIZE, len(urgency)), zeros(SIZE), zeros(SIZE), urgency, zeros(2), rng)


@kernel
def advance(problem: Problem, serial: Serial, population: Population, best: Best, steps: int) -> None:
    counters = population.counters
    for _ in range(steps):
        best.counters[STEPS] += 1
        if counters[BORN] > counters[CHANGED_AT] + STALL:
            counters[BORN] = counters[CHANGED_AT] = 0
        if counters[BORN] < SIZE:
            _shake_greedy(serial, population)
        else:
            _cross(serial, population)
        place_all(problem, problem.before, problem.after, serial)
        _turn_around(problem, serial, population.rng)
        place_all(problem, problem.after, problem.before, serial)
        _turn_around(problem, serial, population.rng)
        makespan = place_all(problem, problem.before, problem.after, serial)
        _admit(serial, population, makespan)
        if makespan < best.counters[MAKESPAN]:
            best.counters[MAKESPAN], best.counters[IMPROVED_AT] = makespan, best.counters[STEPS]
            for task in range(len(serial.start)):
                best.start[task], best.mode[task] = serial.start[task], serial.mode[task]


@inlined
def _shake_greedy(serial: Serial, population: Population) -> None:
    """Each priority loses a random percentage."""
    urgency, rng = population.urgency, population.rng
    strength = 1 + below(rng, 100)
    for task in range(len(urgency)):
        serial.priority[task] = urgency[task] * (100 - below(rng, strength))


@inlined
def _cross(serial: Serial, population: Population) -> None:
    """A few tasks also get the priority of another task."""
    rng, tasks = population.rng, len(serial.start)
    mother, father = population.starts[_select(population)], population.starts[_select(population)]
    one, other = mother[below(rng, tasks)], mother[below(rng, tasks)]
    for task in range(tasks):
        time = mother[task]
        if min(one, other) <= time <= max(one, other):
            time = father[task]
        serial.priority[task] = time * TIES + below(rng, TIES)
    for _ in range(below(rng, 3 + tasks // 30)):
        serial.priority[below(rng, tasks)] = serial.priority[below(rng, tasks)]


@inlined
def _select(population: Population) -> Any:
    one, other = below(population.rng, SIZE), below(population.rng, SIZE)
    return one if population.makespans[one] < population.makespans[other] else other


@inlined
def _turn_around(problem: Problem, serial: Serial, rng: Any) -> None:
    """The task that ends last is the first for the other direction. A time near NEVER is cut, to fit in a word."""
    for task in range(len(serial.start)):
        end = max(serial.start[task] + problem.duration[serial.mode[task]], -(2**56))
        serial.priority[task] = -end * TIES + below(rng, TIES)


@inlined
def _admit(serial: Serial, population: Population, makespan: int) -> None:
    """The new schedule takes the place of a worse one, unless the population has it already."""
    born, total = population.counters[BORN], 0
    population.counters[BORN] += 1
    for start in serial.start:
        total += start
    place = born
    if born >= SIZE:
        place, least = below(population.rng, SIZE), makespan + 1
        for member in range(SIZE):
            if population.makespans[member] == makespan and population.sums[member] == total:
                return
            least = min(least, population.makespans[member])
        if makespan > population.makespans[place]:
            return
        if makespan < least:
            population.counters[CHANGED_AT] = born
    population.makespans[place], population.sums[place] = makespan, total
    for task in range(len(serial.start)):
        population.starts[place, task] = serial.start[task]
