"""Gives each line a bit in a word, so that some pieces are one word: the OR of the lines through their squares.

     63            32 + prefix bits     32       24       16        8        0
    | lines of one half only | prefix   | field 3 | field 2 | field 1 | field 0 |
                             |<------- the key: lines of both halves ---------->|

Halves are sorted by their prefix, so it gets the lines on which the two halves of a cube most often clash.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.solvers.compiled.permutation import Ints, Permutation
from cp_queens.solvers.cubes import Cube

FIELDS, FIELD_BITS = 4, 8
PREFIX_START = FIELDS * FIELD_BITS
MAX_PREFIX_BITS = 14
ABSENT = -1
"""The word of a square that is not in its row's domain."""


class Layout(NamedTuple):
    """One cube. Each half has its own numbers for the columns: first the free ones, then those that only it may use."""

    squares: Ints
    """`squares[half, row, column]` is the word of a square. Rows count from the edge towards the middle."""
    free: int
    """How many columns both halves may use."""
    shares: tuple[int, int]
    """How many of those each half takes."""


class Lines:
    """The lines of a permutation, and which of them belong to the key."""

    def __init__(self, permutation: Permutation) -> None:
        self.permutation, n = permutation, len(permutation.allowed)
        self.rows = np.array([range(n // 2), range(n - 1, n - 1 - n // 2, -1)])
        slopes = np.array(permutation.slopes, dtype=np.int64).reshape(-1, 1, 1, 1)
        names = (np.arange(n) + slopes * self.rows[:, :, None]) * 2 * n + slopes
        lines, through = np.unique(names, return_inverse=True)
        self.through = through.reshape(names.shape)
        """`through[slope, half, row, column]` is the number of a line."""
        lengths = np.array([np.bincount(self.through[:, half].ravel(), minlength=len(lines)) for half in (0, 1)])
        self.crossing = np.flatnonzero(lengths.all(axis=0))
        own = (lengths > 1) & (lengths[::-1] == 0)
        self.own_bits = np.where(own, 1 << 64 - own.cumsum(axis=1), 0).sum(axis=0)
        room = min(64 - PREFIX_START - int(own.sum(axis=1).max()), MAX_PREFIX_BITS)
        needed = len(self.crossing) - PREFIX_START
        self.fit = max(needed, 0) <= room
        """Whether one word can hold them."""
        self.prefix_bits = max(min(2 * (n // 2) - 12, room, len(self.crossing)), needed, 0)

    def layouts(self, cubes: Sequence[Cube]) -> Iterator[Layout | None]:
        """None stands for a cube that plainly has no solution."""
        n, half = len(self.permutation.allowed), self.rows.shape[1]
        allowed = (self.permutation.domains(cubes)[:, self.rows, None] >> np.arange(n) & 1).astype(bool)
        reach = np.asarray(allowed.any(axis=2))
        free = reach[:, :1] & reach[:, 1:]
        shares = half - (reach & ~free).sum(axis=2)
        is_possible = (shares >= 0).all(axis=1) & ((reach[:, 0] | reach[:, 1]).sum(axis=1) == 2 * half)
        words = np.where(allowed, np.bitwise_or.reduce(self._bits(allowed)[:, self.through], axis=1), ABSENT)
        columns = np.argsort(-(reach.astype(int) + free), axis=2, kind="stable")
        squares = np.ascontiguousarray(np.take_along_axis(words, columns[:, :, None], axis=3))
        for i in range(len(cubes)):
            layout = Layout(squares[i], int(free[i].sum()), tuple(shares[i].tolist()))
            yield layout if is_possible[i] else None

    def _bits(self, allowed: NDArray[np.bool_]) -> Ints:
        """For each cube, the bit of each line."""
        cubes, lines = len(allowed), len(self.own_bits)
        chances = allowed / np.maximum(allowed.sum(axis=(1, 2), keepdims=True), 1)  # each column has one piece
        slots = np.arange(2 * cubes).reshape(cubes, 1, 2, 1, 1) * lines + self.through
        weights = np.broadcast_to(chances[:, None], slots.shape)
        use = np.bincount(slots.ravel(), weights.ravel(), 2 * cubes * lines).reshape(cubes, 2, lines)
        clashes = use.prod(axis=1)[:, self.crossing]
        ranks = np.argsort(np.argsort(-clashes, axis=1, kind="stable"), axis=1)
        # The lines after the prefix go to the fields in turn, so that each field has few bits in use.
        place, field = np.divmod(ranks - self.prefix_bits, FIELDS)
        places = np.where(place < 0, PREFIX_START + self.prefix_bits - 1 - ranks, field * FIELD_BITS + place)
        bits = np.tile(self.own_bits, (cubes, 1))
        bits[:, self.crossing] = 1 << places
        return bits
