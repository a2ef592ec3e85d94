"""Finds a schedule in a model: tasks on resources, precedences between them, and a makespan.

A variable that is no start and no choice of one task is held at one value. A constraint of another kind is left out.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from cp_queens.flat.form import Check
from cp_queens.flat.lowering import Demand
from cp_queens.flat.views import is_boolean
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AnyOf, Comparison, Expression, Sum, Variable, kind_of
from cp_queens.modelling.functions import Max, Min
from cp_queens.modelling.linear import Linear, linear, linear_constraint
from cp_queens.modelling.model import Model
from cp_queens.structure.choices import MAX_OPTIONS, Choices, Option
from cp_queens.structure.definitions import Definitions, Values, demands_of, without_cycles
from cp_queens.structure.resources import Resource, Use, resources_in


class Mode(NamedTuple):
    """One way to do a task."""

    option: Option
    duration: int
    demands: dict[int, int]
    """By the number of the resource."""


class Task:
    """A moment that precedences speak of, such as a variable for the makespan, is a task of duration 0."""

    def __init__(self, start: Variable, modes: list[Mode]) -> None:
        self.start, self.modes = start, modes
        self.release = start.domain[0]
        self.gaps: dict[Task, int] = {}
        """For each task that must come before this one, the least time from its end to this start."""
        self.tail: int | None = None
        """If the makespan names this task: the makespan is at least its end plus this."""


class Schedule:
    """Raises `LimitError`, which says what is missing. `has_makespan` tells whether the objective is a makespan."""

    def __init__(self, model: Model, check: Check) -> None:
        demands = demands_of(model)
        if not (resources := resources_in(demands, check)):
            raise LimitError("it has no NoOverlap or Cumulative, and no pairs of tasks of which one must come first")
        starts = {use.start for each in resources for use in each.uses}
        used = {x for each in resources for use in each.uses for amount in use.amounts for x in amount.scope}
        self.definitions, self._check = Definitions(model, demands, starts, used, check), check
        self._choices = Choices(node for node, truth in demands if truth and isinstance(node, AnyOf | Comparison))
        self._held = Values()
        self.capacities = [self._capacity(each.capacity) for each in resources]
        self._tasks: dict[Expression, Task] = {}
        self._read_tasks(resources)
        self._chosen = {x for task in self._tasks.values() for x in task.modes[0].option} | self._held.keys()
        self._read_precedences(demands)
        self.has_makespan = model.cost is not None and self._read_makespan(self.definitions.replaced(model.cost))
        self.tasks = self._in_order()
        """Each comes after those that must be before it."""
        self.size = len(self.tasks)

    def values(self, starts: Sequence[int], modes: Sequence[int]) -> dict[Variable, int]:
        """The values of the model's variables, for the start and the number of the mode of each task."""
        values = dict(self._held)
        for task, start, mode in zip(self.tasks, starts, modes):
            values |= task.modes[mode].option
            values[task.start] = start
        return values

    @property
    def shared_resources(self) -> set[int]:
        """Those that may run two tasks at once. The others are machines."""
        uses = (use for task in self.tasks for mode in task.modes for use in mode.demands.items())
        return {resource for resource, demand in uses if 2 * demand <= self.capacities[resource]}

    def _value(self, expression: Expression, option: Option) -> int | None:
        return expression.evaluate(Values({x: option.get(x, self._held[x]) for x in expression.scope}))

    # Tasks

    def _capacity(self, capacity: Expression) -> int:
        capacity = self.definitions.replaced(capacity)
        self._held.update({x: x.domain[-1] for x in capacity.scope})
        return self._value(capacity, {}) or 0

    def _read_tasks(self, resources: list[Resource]) -> None:
        uses: dict[Variable, list[tuple[int, Use]]] = defaultdict(list)
        owners: dict[Variable, dict[Variable, None]] = defaultdict(dict)
        """For each choice, the starts of the tasks that depend on it."""
        for number, resource in enumerate(resources):
            for use in resource.uses:
                self._check()
                use = Use(use.start, *map(self.definitions.replaced, use.amounts))
                uses[use.start].append((number, use))
                for x in (x for amount in use.amounts for x in amount.scope if x not in self._held):
                    owners[self._choices.of(x)][use.start] = None
        implied = {x for choice in owners for x in self._choices.implied_by(choice)}
        own: dict[Variable, list[list[Option]]] = defaultdict(list)
        for choice, (start, *others) in owners.items():
            if choice in implied or choice in uses:
                continue
            if others:
                self._held.update(self._choices.options(choice)[0])
            else:
                own[start].append(self._choices.options(choice))
        for start, its_uses in uses.items():
            self._check()
            self._tasks[start] = Task(start, self._modes(start, its_uses, own[start]))

    def _modes(self, start: Variable, uses: list[tuple[int, Use]], choices: list[list[Option]]) -> list[Mode]:
        if math.prod(map(len, choices)) > MAX_OPTIONS:
            raise LimitError(f"the task that starts at {start} can be done in more than {MAX_OPTIONS} ways")
        options = ({x: value for part in parts for x, value in part.items()} for parts in product(*choices))
        if not (modes := [mode for option in options if (mode := self._mode(uses, option))]):
            raise LimitError(f"the task that starts at {start} does not fit on its resources")
        return modes

    def _mode(self, uses: list[tuple[int, Use]], option: Option) -> Mode | None:
        """A task has one duration: the longest that it has on any resource."""
        longest, demands = 0, defaultdict[int, int](int)
        for resource, use in uses:
            if self._value(use.presence, option):
                duration, demand = self._value(use.duration, option), self._value(use.demand, option)
                if duration is None or demand is None or min(duration, demand) < 0:
                    return None
                if duration and demand:
                    longest, demands[resource] = max(longest, duration), demands[resource] + demand
        is_possible = all(demand <= self.capacities[resource] for resource, demand in demands.items())
        return Mode(option, longest, demands) if is_possible else None

    # Precedences

    def _read_precedences(self, demands: list[Demand]) -> None:
        for node, truth in demands:
            self._check()
            if not isinstance(node, Comparison):
                continue
            weights, low, high, inside = linear_constraint(node, truth)
            total = self.definitions.replaced(Sum.weighted((weight, term) for term, weight in weights.items()))
            for sign, limit in ((1, high), (-1, -low)) if inside else ():
                for each in _parts_of_maximum(sign * total - limit) if isinstance(limit, int) else ():
                    self._read_precedence(each)

    def _read_precedence(self, excess: Linear) -> None:
        """A sum that is at most 0. It is a precedence if it is `first + lag - second`, where `first` may be missing."""
        times, lag = self._split(excess)
        by_weight = {weight: x for x, weight in times.items()}
        if len(by_weight) != len(times) or by_weight.keys() not in ({-1}, {1, -1}):
            return
        second = self._task_at(by_weight[-1])
        if 1 not in by_weight:
            second.release = max(second.release, self._value(lag, {}) or 0)
            return
        first = self._task_at(by_weight[1])
        gap = self._gap_after(first, lag)
        if gap + min(mode.duration for mode in first.modes) >= 0:  # a limit on the time between two starts is left out
            second.gaps[first] = max(gap, second.gaps.get(first, gap))

    def _split(self, total: Linear) -> tuple[dict[Variable, int], Expression]:
        """The variables that are moments, with their weights; and the rest of the sum."""
        times = {x: weight for x, weight in total.weights.items() if isinstance(x, Variable) and self._is_time(x)}
        rest = ((weight, term) for term, weight in total.weights.items() if term not in times)
        return times, Sum.weighted(rest, total.constant)

    def _is_time(self, x: Variable) -> bool:
        return x in self._tasks or not (x in self._chosen or is_boolean(x) or len(x.domain) == 1)

    def _task_at(self, x: Variable) -> Task:
        if x not in self._tasks:
            self._tasks[x] = Task(x, [Mode({}, 0, {})])
        return self._tasks[x]

    def _gap_after(self, task: Task, lag: Expression) -> int:
        """A time after the end of the task that is enough in each mode, for this time after its start."""
        return max((self._value(lag, mode.option) or 0) - mode.duration for mode in task.modes)

    def _in_order(self) -> list[Task]:
        tasks = list(self._tasks.values())
        numbers = {task: number for number, task in enumerate(tasks)}  # sets of numbers keep one order in each run
        needs = {numbers[task]: {numbers[first] for first in task.gaps} for task in tasks}
        order = without_cycles(needs, self._check)
        for task in tasks:
            task.gaps = {first: gap for first, gap in task.gaps.items() if numbers[first] in needs[numbers[task]]}
        return [tasks[number] for number in order]

    # The objective

    def _read_makespan(self, cost: Expression) -> bool:
        """One term of the cost must be the latest of some moments. Terms that depend on no moment are left out."""
        timed = [(term, weight) for term, weight in linear(cost).weights.items() if self._depends_on_time(term)]
        if len(timed) != 1:
            return False
        term, weight = timed[0]
        ends = [self._split(end) for end in _parts_of_maximum(term if weight > 0 else -term)]
        if any(list(times.values()) not in ([], [1]) or self._depends_on_time(rest) for times, rest in ends):
            return False
        for times, rest in ends:
            for task in map(self._task_at, times):
                tail = self._gap_after(task, rest)
                task.tail = tail if task.tail is None else max(task.tail, tail)
        return any(task.tail is not None and (task.gaps or task.modes[0].duration) for task in self._tasks.values())

    def _depends_on_time(self, term: Expression) -> bool:
        return any(x in self._tasks for x in term.scope)


def _parts_of_maximum(total: Expression) -> Iterator[Linear]:
    """Sums of which this one is the largest. For `Max(a, b) + 1` they are `a + 1` and `b + 1`."""
    weights, constant = form = linear(total)
    maxima = [term for term, weight in weights.items() if kind_of(term) is (Max if weight > 0 else Min)]
    if len(maxima) != 1:
        yield form
        return
    scale = weights.pop(maxima[0])
    rest = Sum.weighted(((weight, term) for term, weight in weights.items()), constant)
    for term in maxima[0].operands:
        yield linear(Sum.weighted([(scale, term), (1, rest)]))
