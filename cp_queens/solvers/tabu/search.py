"""Makes a greedy schedule, and then runs the search that suits the resources, a slice at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from cp_queens.modelling.errors import LimitError
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.specialist import Plan
from cp_queens.solvers.tabu import machines, projects, sequences
from cp_queens.solvers.tabu.arrays import IMPROVED_AT, MAKESPAN, STEPS, Best, Cells, Problem, as_problem, zeros
from cp_queens.solvers.tabu.serial import new_serial, place_all
from cp_queens.structure.schedule import Schedule

MAX_TASKS, MAX_PROFILE = 20_000, 20_000_000
SLICE = 300_000
"""A slice has about this many steps, divided by the number of tasks."""
SCHEDULE_STEPS = 50
"""A new schedule of a project takes about as long as this many moves on machines."""
PATIENCE = 40
"""The search ends after this many moves without a better schedule, times the square of the number of tasks."""


class Search:
    def __init__(self, schedule: Schedule, seed: int, deadline: Deadline, may_compile: bool) -> None:
        self.schedule, self.deadline, self.may_compile = schedule, deadline, may_compile
        self.size, self.rng = schedule.size, jit.random_state(seed)
        if self.size > MAX_TASKS or 2 * self.size * len(schedule.capacities) > MAX_PROFILE:
            raise LimitError(
                f"it has {self.size:,} tasks and {len(schedule.capacities):,} resources. The limits are "
                f"{MAX_TASKS:,} tasks, and {MAX_PROFILE // 2:,} for the product of the two"
            )
        self.problem = as_problem(schedule)
        self.serial = new_serial(self.problem)
        self.best = Best(zeros(self.size), zeros(self.size), zeros(3))

    def plans(self) -> Iterator[Plan | None]:
        problem, serial, counters = self.problem, self.serial, self.best.counters
        serial.priority[:] = urgency = _urgency(problem)
        counters[MAKESPAN] = self._loaded(place_all, problem, problem.before, problem.after, serial)()
        self.best.start[:], self.best.mode[:] = serial.start, serial.mode
        is_shop = not self.schedule.shared_resources and _has_plain_tasks(problem)
        self.deadline.stats.update(engine="tabu" if is_shop else "serial", steps=0)
        yield self._plan()
        advance = self._on_machines() if is_shop else self._on_project(urgency)
        patience = PATIENCE * self.size**2 // (1 if is_shop else SCHEDULE_STEPS) + projects.SIZE
        goes_on = True
        while goes_on and counters[STEPS] < counters[IMPROVED_AT] + patience:
            self.deadline.check()
            makespan = counters[MAKESPAN]
            goes_on = advance() is not False
            self.deadline.stats["steps"] = int(counters[STEPS])
            yield self._plan() if counters[MAKESPAN] < makespan else None

    def _on_machines(self) -> Callable[[], object]:
        problem, best = self.problem, self.best
        order, state = np.argsort(best.start, kind="stable"), sequences.new_sequences(problem)
        self._loaded(sequences.take, problem, state, order, best.mode)()
        search = machines.new_search(problem, order, self.rng)
        return self._loaded(machines.advance, problem, state, search, best, min(SLICE // self.size, 1000))

    def _on_project(self, urgency: Cells) -> Callable[[], object]:
        steps = min(SLICE // self.size // SCHEDULE_STEPS + 1, projects.SIZE)
        population = projects.new_population(urgency, self.rng)
        return self._loaded(projects.advance, self.problem, self.serial, population, self.best, steps)

    def _loaded(self, kernel: Callable[..., int], *arguments: object) -> Callable[[], int]:
        with jit.compiling(self.may_compile):
            jit.load(kernel, self.deadline, *arguments)
        return lambda: kernel(*arguments)

    def _plan(self) -> Plan:
        return self.schedule.values(self.best.start.tolist(), (self.best.mode - self.problem.first_mode[:-1]).tolist())


def _urgency(problem: Problem) -> Cells:
    """Minus the longest chain of work from the start of each task, if there were no resources."""
    first, others, gaps, tails = (each.tolist() for each in problem.after)
    least = min(tail for tail in tails if tail > -(2**59))
    chains = np.minimum.reduceat(problem.duration, problem.first_mode[:-1]).tolist()
    for task in reversed(range(len(tails))):
        following = (gaps[arc] + chains[others[arc]] for arc in range(first[task], first[task + 1]))
        chains[task] += max(0, tails[task] - least, *following)
    return -np.array(chains, dtype=np.int64)


def _has_plain_tasks(problem: Problem) -> bool:
    """Whether each mode needs at most one machine, no task has two modes on one, and no gap is negative."""
    if np.diff(problem.first_use).max() > 1 or problem.before.gap.min(initial=0) < 0:
        return False
    task_of_mode = np.repeat(np.arange(len(problem.first_mode) - 1), np.diff(problem.first_mode))
    task_of_use = task_of_mode[np.diff(problem.first_use) > 0]
    return len(set(zip(task_of_use.tolist(), problem.resource.tolist()))) == len(task_of_use)
