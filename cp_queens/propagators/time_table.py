"""Cumulative, by time-tabling (Le Pape, 1994).

Wherever a task starts, it runs from its latest start to its earliest end. Those parts add up to a load that is sure.
"""

from collections.abc import Sequence
from itertools import pairwise

from cp_queens.modelling.domain import Domain
from cp_queens.modelling.globals.cumulative import Cumulative


def propagate(constraint: Cumulative, domains: Sequence[Domain]) -> None:
    """Keep each task away from the times at which the sure load leaves too little room for it."""
    capacity, flags = domains[-1], constraint.flags(domains, Domain(None, [1]))
    every = list(zip(*(constraint.column(domains, place) for place in range(3)), flags))
    for _, lasts, demand, flag in every:
        for amount in (lasts, demand) if flag.min else ():
            amount.at_least(0, ("a duration or a demand cannot be negative",))
    capacity.at_least(0, ("the capacity cannot be negative",))
    tasks = [(start, lasts.min, demand.min) for start, lasts, demand, flag in every if flag.min]
    sure = [(start.max, start.min + lasts) for start, lasts, _ in tasks]
    for begin, end in pairwise(sorted({time for part in sure if part[0] < part[1] for time in part})):
        running = [first <= begin < last for first, last in sure]
        load = sum(demand for (_, _, demand), runs in zip(tasks, running) if runs)
        why = "the load at time {} is already {}", begin, load
        capacity.at_least(load, why)
        for (start, length, height), runs in zip(tasks, running):
            if length and not runs and load + height > capacity.max:
                start.remove_between(begin - length + 1, end - 1, why)
        for start, lasts, demand, flag in every:
            meets = lasts.min > 0 and start.max < end and begin < start.min + lasts.min
            if len(flag) > 1 and meets and load + demand.min > capacity.max:
                flag.at_most(0, why)
    for _, length, height in tasks:
        capacity.at_least(height if length else 0, ("one task needs that much",))
