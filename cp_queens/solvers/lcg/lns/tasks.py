"""Neighbourhoods for a schedule. The parts are its tasks.

A task that is kept must still be able to move, or no schedule could get shorter. So it keeps its mode and its place in
the order of each machine, but not its start. On a resource that has no order, it may start a little earlier.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cp_queens.solvers.lcg.engine import Atoms, Engine
from cp_queens.solvers.lcg.lns.parts import Kind, Mask, Parts, Statements, joined
from cp_queens.solvers.lcg.memory import Cells
from cp_queens.structure.schedule import Mode, Schedule, Task


class Tasks(Parts):
    def __init__(self, schedule: Schedule, engine: Engine, rng: np.random.Generator) -> None:
        self._tasks = [task for task in schedule.tasks if any(mode.demands for mode in task.modes)]
        super().__init__(engine, len(self._tasks), rng)
        self.is_whole = self.has_slack = schedule.has_makespan
        self._places = [task.start.index for task in self._tasks]
        self._all_places = [task.start.index for task in schedule.tasks]
        parts = {engine.network.declared[place]: part for part, place in enumerate(self._places)}
        self._orders = {
            (parts[x], parts[y]): [(gap, engine.layout.atom_for(literal)) for literal, gap in gaps.items()]
            for (x, y), gaps in engine.layout.orders.items()
            if x in parts and y in parts
        }
        """For two tasks: the atoms that put the first before the second, each with the gap between the starts."""
        ordered = {part for pair in self._orders for part in pair}
        self._shared = set(schedule.shared_resources)
        self._shared.update(
            resource
            for part, task in enumerate(self._tasks)
            for mode in task.modes
            for resource in mode.demands
            if part not in ordered
        )
        """The resources whose tasks have no order."""

    def kinds(self) -> Sequence[Kind]:
        return [self._window, self._machines, self.at_random]

    def adopt(self, values: Sequence[int]) -> None:
        self._values, self._starts = values, np.array([values[place] for place in self._places], dtype=np.int64)
        modes = [_mode_in(values, task) for task in self._tasks]
        choices = [(x.index, value, part) for part, mode in enumerate(modes) for x, value in mode.option.items()]
        self._modes = self.fixing(*zip(*choices)) if choices else self.fixing((), (), ())
        sequences = defaultdict[int, list[int]](list)
        for part in self._starts.argsort(kind="stable").tolist():
            for resource in modes[part].demands:
                sequences[resource].append(part)
        self._sequences = {resource: np.array(parts, dtype=np.int64) for resource, parts in sequences.items()}
        unordered = [part for part, mode in enumerate(modes) if not self._shared.isdisjoint(mode.demands)]
        places, starts = [self._places[part] for part in unordered], self._starts[unordered]
        earliest, latest = (self.fixing(places, times.tolist(), unordered) for times in (starts - 1, starts))
        earliest.atoms[1::2] = latest.atoms[1::2]
        self._times = earliest

    def kept(self, is_free: Mask) -> Statements:
        starts, orders = self._starts.tolist(), []
        for sequence in self._sequences.values():
            for first, second in pairwise(sequence[~is_free[sequence]].tolist()):
                between = starts[second] - starts[first]
                orders += [(atom, first) for gap, atom in self._orders.get((first, second), ()) if gap <= between]
        own = joined(self._modes, self._times)
        return joined(own.where(~is_free[own.parts]), Statements(*np.array(orders, dtype=np.int64).reshape(-1, 2).T))

    def wishes(self) -> Atoms:
        """In the order of their starts, the tasks begin as early as they can."""
        return np.concatenate(
            [self._modes.atoms, self.engine.lowest(sorted(self._all_places, key=self._values.__getitem__))]
        )

    def _window(self, centre: int, size: int) -> Cells:
        return self.nearest(abs(self._starts - self._starts[centre]), size)

    def _machines(self, centre: int, size: int) -> Cells:
        """The tasks of a few machines. On the last of them, only those that are nearest in time."""
        distances, sequences = abs(self._starts - self._starts[centre]), list(self._sequences.values())
        ranks = np.full(self.count, len(sequences))
        for rank, sequence in zip(self.rng.permutation(len(sequences)), sequences):
            ranks[sequence] = np.minimum(ranks[sequence], rank)
        return np.lexsort((distances, ranks))[:size]


def _mode_in(values: Sequence[int], task: Task) -> Mode:
    """The model may allow a mode that the schedule does not know. Such a task keeps nothing."""
    matches = (mode for mode in task.modes if all(values[x.index] == value for x, value in mode.option.items()))
    return next(matches, Mode({}, 0, {}))
