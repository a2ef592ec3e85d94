"""Owns the memory of the halves engine, and runs its kernels in slices."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.compiled import lanes
from cp_queens.solvers.compiled.halves import kernel, listing, pairing
from cp_queens.solvers.compiled.halves.layout import FIELDS, Layout, Lines
from cp_queens.solvers.compiled.permutation import Permutation
from cp_queens.solvers.cubes import Cube

WORK_PER_SLICE = 2_000_000
CUBES_PER_BATCH = 32
FIRST_ROOM = 1 << 16
"""The length of each buffer at first. A buffer that proves too short is replaced by one of twice the length."""


class Halves:
    def __init__(self, permutation: Permutation, cubes: Sequence[Cube], deadline: Deadline) -> None:
        self.cubes, self.deadline, self.lines = cubes, deadline, Lines(permutation)
        self.half = len(permutation.allowed) // 2
        self.outer_rows = self.half // 2
        self.lanes = (0,) * max(lanes.widths()[0] // 2, 1)
        deadline.stats.update(engine="halves", lanes=len(self.lanes))
        prefixes = 1 << self.lines.prefix_bits
        self.ends = np.zeros(prefixes, dtype=np.int64)
        self.tables = _aligned((FIELDS * pairing.FIELD_ROWS + prefixes) * pairing.WIDTH)
        self.spans = np.empty((2, 2, 1, 2), dtype=np.int32)
        self.words, self.at = _aligned(FIRST_ROOM), np.zeros(4, dtype=np.int64)
        self._make_lists(FIRST_ROOM)
        jit.load(listing.tabulate, deadline, self.lists, 0, 0, 0, self.spans[0, 0], self.words, 0, self.lanes)
        jit.load(kernel.advance, deadline, (0, 0, 0, 0), *self._arguments())

    def each(self) -> Iterator[int | None]:
        """Counts the cubes in order. The numbers that it yields add up to one cube's count, and None ends a cube."""
        for start in range(0, len(self.cubes), CUBES_PER_BATCH):
            for layout in self.lines.layouts(self.cubes[start : start + CUBES_PER_BATCH]):
                self.deadline.check()
                if layout:
                    yield from self._count(layout)
                yield None

    def total(self) -> Iterator[int]:
        """The weighted total, in parts."""
        counts = self.each()
        for cube in self.cubes:
            while (part := next(counts)) is not None:
                yield cube.weight * part

    def _count(self, layout: Layout) -> Iterator[int]:
        column_sets = 1 << self.half + layout.free - min(layout.shares)
        if column_sets > self.spans.shape[2]:
            self.spans = np.empty((2, 2, column_sets, 2), dtype=np.int32)
        while not self._tabulate(layout):
            self.words = _aligned(2 * len(self.words))
        shape = self.half, self.outer_rows, layout.free, len(self.lines.crossing) - self.lines.prefix_bits
        self.at[:] = (1 << layout.shares[0]) - 1, 0, 0, False
        while self.at[kernel.PICK] != listing.DONE:
            self.deadline.check()
            yield kernel.advance(shape, *self._arguments())
            if self.at[kernel.NEEDS_ROOM]:
                self._make_lists(2 * len(self.keys))
                self.at[kernel.NEEDS_ROOM] = False

    def _tabulate(self, layout: Layout) -> bool:
        """Make the tables of the four quarters. Returns whether there was room."""
        size = 0
        for squares, share, both_spans in zip(layout.squares, layout.shares, self.spans):
            for rows, spans in zip((squares[: self.outer_rows], squares[self.outer_rows :]), both_spans):
                self.deadline.check()
                size = listing.tabulate(rows, layout.free, share, self.half, spans, self.words, size, self.lanes)
                if size == listing.FULL:
                    return False
        return True

    def _make_lists(self, room: int) -> None:
        self.lists, self.keys = _aligned(3 * room).reshape(3, room), np.empty(room, dtype=np.uint32)

    def _arguments(self) -> tuple[Any, ...]:
        quarters, buffers = (self.spans, self.words), (self.lists, self.keys, self.ends, self.tables)
        return quarters, buffers, self.at, self.lanes, WORK_PER_SLICE


def _aligned(length: int) -> Any:
    """Words that start on a cache line, so that no vector lies in two."""
    words = np.empty(length + 8, dtype=np.int64)
    return words[-words.ctypes.data % 64 // 8 :][:length]
