"""Implied bounds: on a sum that a constraint limits, and on the cost. They take a form in normal form.

The cost is at least the work that one resource must do before the end.
The head of a task is its earliest start. Its tail is the time that must pass between its end and the term that is
minimised, such as the makespan. For any set of tasks on one resource, that term is at least

    the least head  +  the time that the resource needs for their work  +  the least tail
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cp_queens.flat.at_most_one import as_at_most_one
from cp_queens.flat.bounds import Bounds
from cp_queens.flat.form import Check, Form
from cp_queens.flat.views import as_literal, as_view
from cp_queens.modelling.expressions import Comparison, Expression, Interval, Sum
from cp_queens.modelling.functions import Max
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.tasks import Tasks
from cp_queens.modelling.intervals import scaled
from cp_queens.modelling.linear import linear, linear_constraint

MAX_TERMS = 10
"""A cost with more terms is no makespan."""
MAX_LAGS = 16
"""A constraint that would give more lags than this gives none."""
BUDGET = 20
"""How often the search for the longest paths may follow each lag, on average."""


class SumLimits:
    """What the linear constraints say about sums. With `x < y`, the sum `y - x` is at least 1."""

    def __init__(self, constraints: Iterable[Expression]) -> None:
        self._highest: dict[frozenset[tuple[Expression, int]], int] = {}
        for constraint in constraints:
            for weights, limit in _upper_limits(constraint):
                key = frozenset(weights.items())
                self._highest[key] = min(limit, self._highest.get(key, limit))

    def narrowed(self, node: Expression, span: Interval) -> Interval:
        """The part of the node's span that the constraints allow; or the span, if they allow none of it."""
        (low, high), (weights, constant) = span, linear(node)
        if (limit := self._highest.get(frozenset(weights.items()))) is not None:
            high = min(high, constant + limit)
        if (limit := self._highest.get(frozenset((term, -weight) for term, weight in weights.items()))) is not None:
            low = max(low, constant - limit)
        return (low, high) if low <= high else span


class Task(NamedTuple):
    head: int
    work: int
    """The least duration times the least demand."""
    tail: int


def least_cost(form: Form, resources: Iterable[Tasks], cost: Expression, bounds: Bounds, check: Check) -> int:
    """No solution of the form costs less. Each of the resources must hold in it."""
    weights, constant = linear(cost)
    resources = list(resources)
    if not resources or len(weights) > MAX_TERMS:
        return bounds[cost][0]
    lags, least = Lags(form, bounds, check), constant
    for term, weight in weights.items():
        least += weight * (lags.least_value(term, resources) if weight > 0 else bounds[term][1])
    return least


class Lags:
    """The precedence graph. It has an arc for each `earlier + lag <= later` that follows from one constraint."""

    def __init__(self, form: Form, bounds: Bounds, check: Check) -> None:
        self.bounds, self.check = bounds, check
        self._before: dict[Expression, list[tuple[Expression, int]]] = defaultdict(list)
        self._choices: dict[Expression, frozenset[Expression]] = {}
        """For a boolean, the booleans of which exactly one is true, itself among them."""
        self._read: set[Max] = set()
        for _, constraint in form.constraints:
            found = as_at_most_one(constraint)
            if found and found.is_exactly_one and all(truth for _, truth in found.literals):
                choice = frozenset(atom for atom, _ in found.literals)
                self._choices |= dict.fromkeys(choice, choice)
        for _, constraint in form.constraints:
            check()
            for weights, limit in _upper_limits(constraint):
                self._add(weights, limit)

    def _add(self, weights: dict[Expression, int], limit: int) -> None:
        """The arcs that follow from `weighted sum <= limit`."""
        others = [term for term in weights if term not in self._choices]
        earlier, later = ([term for term in others if weights[term] == sign] for sign in (1, -1))
        if 0 < len(earlier) * len(later) <= MAX_LAGS:
            least = self._least_sum(weights)
            for a in earlier:
                for b in later:
                    rest = least - self.bounds[a][0] + self.bounds[b][1]
                    self._before[b].append((a, rest - limit))

    def _least_sum(self, weights: dict[Expression, int]) -> int:
        """Of the booleans of a choice, exactly one counts. So a task has the duration of its quickest machine."""
        choices = {self._choices[term] for term in weights if term in self._choices}
        counted: set[Expression] = set()
        least = 0
        for choice in choices:
            members = [term for term in choice if self._choices[term] is choice and term in weights]
            if len(members) == len(choice):
                least += min(weights[term] for term in members)
                counted.update(members)
        return least + sum(scaled(self.bounds[t], weight)[0] for t, weight in weights.items() if t not in counted)

    def _arcs_into(self, later: Expression) -> list[tuple[Expression, int]]:
        if isinstance(later, Max) and later not in self._read:  # a maximum is at least each of its terms
            self._read.add(later)
            for term in later.operands:
                weights, constant = linear(Sum.weighted([(1, term), (-1, later)]))
                self._add(weights, -constant)
        return self._before[later]

    def _distances(self, target: Expression) -> dict[Expression, int]:
        """For terms that come before the target, a number such that `term + number <= target` (Bellman and Ford)."""
        distances, queue = {target: 0}, deque([target])
        visits: dict[Expression, int] = defaultdict(int)
        while queue:
            self.check()
            later = queue.popleft()
            visits[later] += 1
            for earlier, lag in self._arcs_into(later) if visits[later] <= BUDGET else ():
                if earlier not in distances or distances[earlier] < distances[later] + lag:
                    distances[earlier] = distances[later] + lag
                    queue.append(earlier)
        return distances

    def least_value(self, target: Expression, resources: Iterable[Tasks]) -> int:
        distances = self._distances(target)
        longest_chain = max(self.bounds[term][0] + distance for term, distance in distances.items())
        loads = (self._load(resource, distances) for resource in resources)
        return max([longest_chain, *(bound for each in loads for bound in each)])

    def _load(self, resource: Tasks, distances: dict[Expression, int]) -> Iterator[int]:
        """The bounds from the tasks with the latest heads, and from those with the longest tails."""
        tasks, bounds = [], self.bounds
        capacity = bounds[resource.capacity][1] if isinstance(resource, Cumulative) else 1
        for place, (start, duration, flag) in enumerate(zip(resource.starts, resource.durations, resource.present)):
            demand = bounds[resource.demands[place]][0] if isinstance(resource, Cumulative) else 1
            view, lasts = as_view(start), bounds[duration][0]
            if (
                view
                and view.scale == 1
                and view.term in distances
                and min(bounds[flag][0], lasts, demand, capacity) > 0
            ):
                tasks.append(Task(bounds[start][0], lasts * demand, distances[view.term] - view.offset - lasts))
        for ordered in (sorted(tasks, key=lambda task: -task.head), sorted(tasks, key=lambda task: -task.tail)):
            joined = None
            for task in ordered:
                joined = _together(joined, task) if joined else task
                yield joined.head + -(-joined.work // capacity) + joined.tail


def _together(a: Task, b: Task) -> Task:
    return Task(min(a.head, b.head), a.work + b.work, min(a.tail, b.tail))


def _upper_limits(constraint: Expression) -> Iterator[tuple[dict[Expression, int], int]]:
    """A linear constraint, as weighted sums that are each at most a number."""
    atom, truth = as_literal(constraint)
    if not isinstance(atom, Comparison):
        return
    weights, low, high, inside = linear_constraint(atom, truth)
    if inside and isinstance(high, int):
        yield weights, high
    if inside and isinstance(low, int):
        yield {term: -weight for term, weight in weights.items()}, -low
