"""Prepares cubes for the shift-register kernel, and runs it in slices."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.compiled import lanes
from cp_queens.solvers.compiled import shift_kernel as kernel
from cp_queens.solvers.compiled.permutation import Permutation
from cp_queens.solvers.cubes import Cube

STEPS_PER_SLICE = 40_000


class Shift:
    def __init__(self, permutation: Permutation, cubes: Sequence[Cube], deadline: Deadline) -> None:
        self.cubes, self.deadline = cubes, deadline
        with deadline.timing("translation"):
            rows, allowed, depths, self.counts = _open_variables(permutation, cubes)
        slopes, width = permutation.slopes or (0,), lanes.widths()[0]
        deadline.stats.update(engine="shift", lanes=width)
        levels = len(permutation.allowed) + 1
        stacks = np.zeros(levels * (kernel.SLOPED + len(slopes)) * kernel.CAPACITY, dtype=np.uint32)
        sizes, self.at = np.zeros(levels, dtype=np.int64), np.array([0, -1, 0])
        self.arguments = (
            rows,
            allowed,
            depths,
            slopes,
            (np.uint32(0),) * width,
            stacks,
            sizes,
            self.at,
            self.counts,
            STEPS_PER_SLICE,
        )
        jit.load(kernel.advance, deadline, *self.arguments)

    def _slices(self) -> Iterator[slice]:
        """After each slice of work, yield the cubes that it finished. `counts` then holds that slice's finds."""
        while (start := int(self.at[kernel.CUBE])) < len(self.cubes):
            self.deadline.check()
            self.counts[:] = 0
            kernel.advance(*self.arguments)
            yield slice(start, int(self.at[kernel.CUBE]))

    def each(self) -> Iterator[int | None]:
        """Counts the cubes in order. The numbers that it yields add up to one cube's count, and None ends a cube."""
        for finished in self._slices():
            for count in self.counts[finished].tolist():
                yield from (count, None)
            yield from self.counts[finished.stop :][:1].tolist()

    def total(self) -> Iterator[int]:
        """The weighted total, in parts."""
        weights = np.array([cube.weight for cube in self.cubes], dtype=np.int64)
        return (int(self.counts @ weights) for _ in self._slices())


def _open_variables(permutation: Permutation, cubes: Sequence[Cube]) -> tuple[Any, Any, Any, Any]:
    """For each cube: the variables that it leaves open, their domains, how many they are, and a count of 0."""
    n = len(permutation.allowed)
    domains, pinned = permutation.domains(cubes), np.zeros((len(cubes), n), dtype=bool)
    pinned.put([i * n + x for i, cube in enumerate(cubes) for x, _ in cube.pins], True)
    pinned[pinned.all(axis=1), 0] = False  # the kernel needs one variable
    depths = n - pinned.sum(axis=1)
    places = np.minimum(np.arange(n + 2), depths[:, None] - 1)
    rows = np.take_along_axis(np.argsort(pinned, axis=1, kind="stable"), places, axis=1)
    allowed = np.take_along_axis(domains, rows, axis=1).astype(np.uint32)
    return np.ascontiguousarray(rows), np.ascontiguousarray(allowed), depths, np.zeros(len(cubes), dtype=np.int64)
