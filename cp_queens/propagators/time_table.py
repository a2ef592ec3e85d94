"""Cumulative, by time-tabling (Le Pape, 1994).

Wherever a task starts, it runs from its latest start to its earliest end. Those parts add up to a load that is sure.
"""

from collections.abc import Sequence
from itertools import pairwise

from cp_queens.modelling.domain import Domain


def propagate(constraint: object, domains: Sequence[Domain]) -> None:
    """Keep each task away from the times at which the sure load leaves too little room for it."""
    n, capacity = len(domains) // 3, domains[-1]
    for amount in domains[n:]:
        amount.at_least(0, ("it cannot be negative",))
    tasks = [(start, lasts.min, demand.min) for start, lasts, demand in zip(domains, domains[n:], domains[2 * n : -1])]
    sure = [(start.max, start.min + lasts) for start, lasts, _ in tasks]
    for begin, end in pairwise(sorted({time for part in sure if part[0] < part[1] for time in part})):
        running = [first <= begin < last for first, last in sure]
        load = sum(demand for (_, _, demand), runs in zip(tasks, running) if runs)
        why = "the load at time {} is already {}", begin, load
        capacity.at_least(load, why)
        for (start, lasts, demand), runs in zip(tasks, running):
            if lasts and not runs and load + demand > capacity.max:
                start.remove_between(begin - lasts + 1, end - 1, why)
    for _, lasts, demand in tasks:
        capacity.at_least(demand if lasts else 0, ("one task needs that much",))
