"""Recognises a permutation under `AllDifferent(x[i] + k*i)`, and finds which symmetries it really has."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.flat.model import FlatModel
from cp_queens.flat.views import as_view
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.solvers.cubes import Cube

MAX_SIZE = 32

Ints = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Permutation:
    allowed: NDArray[np.bool_]
    """`allowed[i, v]` says whether variable i may take the value `base + v`."""
    base: int
    slopes: tuple[int, ...]
    """The k of each AllDifferent, other than 0."""

    def clash(self, i: Any, v: Any, j: Any, w: Any) -> Any:
        """Whether `x[i] = v` rules out `x[j] = w`, element by element."""
        same_value = np.logical_or.reduce([v - w == k * (j - i) for k in (0, *self.slopes)])
        return np.where(i == j, v != w, same_value)

    @cached_property
    def symmetries(self) -> list[Ints]:
        """The maps of (variable, value) pairs, numbered `i * n + v`, that leave this problem as it is.

        They are made of index reversal, value reversal and inversion. One reversal turns each k into -k.
        Inversion turns k into 1/k, which is whole only for 1 and -1.
        """
        pairs, slopes = np.arange(self.allowed.size).reshape(self.allowed.shape), set(self.slopes)
        maps = [pairs, pairs[::-1, ::-1]]
        if slopes == {-k for k in slopes}:
            maps += [pairs[:, ::-1], pairs[::-1]]
        if slopes <= {1, -1}:
            maps += [each.T for each in maps]
        return [each.ravel() for each in maps if (self.allowed.ravel()[each] == self.allowed).all()]

    @cached_property
    def leaves(self) -> Ints:
        """`leaves[i * n + v, j]` is the bitset of values that `x[i] = v` leaves to variable j."""
        n = len(self.allowed)
        i, v, j = np.ogrid[:n, :n, :n]
        bit = np.append(1 << np.arange(n), 0)  # the last is for a value out of range
        hit = np.bitwise_or.reduce([bit[np.clip(v - k * (j - i), -1, n)] for k in (0, *self.slopes)])
        return np.asarray(np.where(i == j, hit, ~hit) & self.allowed @ bit[:n]).reshape(n * n, n)

    def domains(self, cubes: Sequence[Cube]) -> Ints:
        """For each cube, the bitset of values that it leaves to each variable. If one is empty, all are."""
        n, base = len(self.allowed), self.base
        # The two extra rows are for no pin, and for a value out of range.
        leaves = np.vstack([self.leaves, [-1] * n, [0] * n])
        most = max((len(cube.pins) for cube in cubes), default=0)
        pins = [
            [x * n + value - base if 0 <= value - base < n else n * n + 1 for x, value in cube.pins]
            + [n * n] * (most - len(cube.pins))
            for cube in cubes
        ]
        domains = np.tile(self.allowed @ (1 << np.arange(n)), (len(cubes), 1))
        for column in np.array(pins, dtype=np.int64).reshape(len(cubes), most).T:
            domains &= leaves[column]
        for i, cube in enumerate(cubes):
            for variables, values in cube.excluded:
                domains[i, variables] &= ~sum({1 << value - base for value in values if 0 <= value - base < n})
        domains[(domains == 0).any(axis=1)] = 0
        return domains

    def orbits(self, symmetries: list[Ints]) -> list[Cube]:
        """Decide some outer variables (and values) in every way, and keep one cube of each orbit."""
        n = len(self.allowed)
        chosen = self._placements(symmetries)
        places = (n * n) ** np.arange(chosen.shape[1])
        codes, fixers = np.sort(chosen) @ places, np.ones(len(chosen), dtype=np.int64)
        for each in symmetries[1:]:
            images = np.sort(each[chosen]) @ places
            least = codes <= images
            chosen, codes, fixers = chosen[least], codes[least], (fixers + (codes == images))[least]
        orbits = np.stack([each[chosen] for each in symmetries])
        cheapest = orbits[np.argmin([self._effort(images) for images in orbits], axis=0), np.arange(len(chosen))]
        pins = [(i, self.base + v) for i in range(n) for v in range(n)]
        return [
            Cube(tuple(map(pins.__getitem__, sorted(set(row)))), len(symmetries) // fixing)
            for row, fixing in zip(cheapest.tolist(), fixers.tolist())
        ]

    def _placements(self, symmetries: list[Ints]) -> Ints:
        """Every way to choose a pair on each of a few lines: the first rows, and their images.

        A solution has exactly one pair on each line, and the symmetries permute the lines.
        """
        n = len(self.allowed)
        lines: list[tuple[int, ...]] = []
        for row in np.arange(n * n).reshape(n, n):
            if len(lines) < min(max(n - 15, 1), 4) or len(symmetries) == len(lines) == 1:
                lines = list(dict.fromkeys(lines + [tuple(np.sort(each[row]).tolist()) for each in symmetries]))
        chosen = np.zeros((1, 0), dtype=np.int64)
        for line in lines:
            options = np.array(line)[self.allowed.ravel()[list(line)]]
            compatible = (self.leaves[:, options // n] >> options % n & 1).astype(bool)
            kept, option = np.nonzero(compatible[chosen.T].all(axis=0))
            chosen = np.column_stack([chosen[kept], options[option]])
        return chosen

    def _effort(self, placements: Ints) -> Any:
        """The logarithm of how wide the top of each search tree is. Images of one cube can differ twofold."""
        n = len(self.allowed)
        sizes = np.bitwise_count(np.bitwise_and.reduce(self.leaves.astype(np.uint32)[:, : 2 * n // 3][placements.T]))
        return np.log(np.maximum(sizes, 1).astype(np.float32)) @ np.clip(np.linspace(3, 0.3, 2 * n // 3), 0, 1)


def as_permutation(flat: FlatModel) -> Permutation | None:
    """The model as a `Permutation`, if that is all that it is."""
    n = len(flat.domains)
    if not 0 < n <= MAX_SIZE:
        return None
    base = min(domain[0] for domain in flat.domains.values())
    slopes = {_slope(constraint, n) for _, _, constraint in flat.constraints}
    if None in slopes or 0 not in slopes or max(domain[-1] for domain in flat.domains.values()) - base >= n:
        return None
    allowed = np.array([[base + v in domain for v in range(n)] for domain in flat.domains.values()])
    permutation = Permutation(allowed, base, tuple(sorted(k for k in slopes if k and abs(k) < n)))
    for i in np.flatnonzero(allowed.sum(axis=1) == 1):  # a fixed variable prunes those before it too
        allowed &= ~permutation.clash(i, allowed[i].argmax(), *np.indices((n, n)))
    return permutation


def _slope(constraint: object, n: int) -> int | None:
    """The k of an `AllDifferent(x[i] + k*i + c)` over all n variables, or of its negation."""
    if not isinstance(constraint, AllDifferent) or len(constraint.terms) != n:
        return None
    offsets, signs = {}, set()
    for view in map(as_view, constraint.operands):
        if view is None or not isinstance(view.term, Variable) or abs(view.scale) != 1:
            return None
        offsets[view.term.index] = view.offset * view.scale
        signs.add(view.scale)
    if len(offsets) != n or len(signs) != 1:
        return None
    slope = offsets[1] - offsets[0] if n > 1 else 0
    return slope if all(offsets[i] == offsets[0] + slope * i for i in range(n)) else None
