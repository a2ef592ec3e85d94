"""Lays out variables and propagators in the cells of a store."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.errors import LimitError
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.compiled.engine import store
from cp_queens.solvers.compiled.engine.literals import AT_MOST, EQUAL, Assignment, Literal
from cp_queens.solvers.compiled.engine.store import BUSY, HEADER_SIZE, IS_WIDE, MAX, MIN, ON_FIX, ON_MAX, ON_MIN
from cp_queens.solvers.compiled.limits import MAX_BITSET, MAX_CELLS, MAX_NUMBER

Term = tuple[int, int]
"""A variable, and a number that goes with it: a weight or an offset."""

Kernel = Callable[..., int]


class Explainer(NamedTuple):
    """What a search that learns needs of a propagator."""

    refute: Kernel
    """See `reasons.py`."""
    holds: Callable[[Assignment], bool]
    """The plain meaning of the constraint, against which the checking mode tests each explanation."""


_LISTS = np.arange(ON_FIX, store.WATCH_END + 1)


def require_fit(magnitude: int) -> None:
    if magnitude >= MAX_NUMBER:
        raise LimitError("numbers too large for 64 bits")


def on_bounds(variables: Iterable[int]) -> list[int]:
    return [x + event for x in variables for event in (ON_MIN, ON_MAX)]


class Layout:
    """Raises `LimitError` where a model does not fit."""

    learns = False
    changers: tuple[Kernel, ...] = store.narrow, store.erase, store.assign
    """The kernels that change a domain."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.cells = array("q", bytes(8 * HEADER_SIZE))
        for cell, kernel in enumerate(self.changers, store.NARROW):
            self.cells[cell] = jit.address(kernel, deadline)
        self.variables: list[int] = []
        self._propagators: list[int] = []
        self._watches: list[int] = []
        self._bits = self._most_watches = 0
        self._constants: dict[int, int] = {}
        self.zero = self.constant(0)
        self.true: Literal = self.zero, AT_MOST, 0

    def variable(self, low: int, high: int, values: Iterable[int] | None = None) -> int:
        """A new variable. It has only the given values, which include both bounds, unless it is wide."""
        require_fit(max(-low, high))
        x, span = len(self.cells), high - low + 1
        is_wide = span > MAX_BITSET
        self.cells.extend((low, high, 0, low, is_wide, 0, 0, 0, 0, 0, 0, 0, 0, 0))
        if not is_wide:
            self._bits += span
            bits = (2 << span) - 1 if values is None else sum([1 << value - low for value in values], 1 << span)
            self.cells.frombytes(bits.to_bytes(span // 64 * 8 + 8, "little"))
        self.variables.append(x)
        return x

    def constant(self, value: int) -> int:
        if value not in self._constants:
            self._constants[value] = self.variable(value, value)
        return self._constants[value]

    def bounds(self, x: int) -> tuple[int, int]:
        return self.cells[x + MIN], self.cells[x + MAX]

    def span(self, x: int) -> int:
        return self.cells[x + MAX] - self.cells[x + MIN] + 1

    def magnitude(self, variables: Iterable[int]) -> int:
        """A bound on the size of any sum of these variables."""
        return sum([max(-self.cells[x + MIN], self.cells[x + MAX]) for x in variables])

    def is_wide(self, x: int) -> bool:
        return bool(self.cells[x + IS_WIDE])

    def allow_holes(self, variables: Iterable[int]) -> None:
        """Say that a propagator removes single values of these variables. Only a layout that learns must know."""

    def equality(self, x: int, value: int) -> Literal:
        return x, EQUAL, value

    def note_order(self, condition: Literal, x: int, gap: int, y: int) -> None:
        """Say that a literal implies `x + gap <= y`. Only a layout that learns must know."""

    def keeps_clause(self, literals: Sequence[Literal]) -> bool:
        """Offer a clause to the layout. One that learns keeps it with the learned clauses, and needs no propagator."""
        return False

    def post(
        self,
        kernel: Kernel,
        cells: Sequence[int],
        watches: Sequence[int],
        explainer: Explainer | None = None,
        *,
        scratch: int = 0,
        effort: int = 0,
    ) -> int:
        """Add a propagator, with its own cells and then `scratch` zeros. A watch is a variable plus an event.

        A propagator that states the `effort` of one run is costly, and waits for the others. Returns its place.
        """
        self.require_room(len(cells) + scratch)
        self.cells.extend(
            (0, 0, jit.address(kernel, self.deadline), BUSY, effort > 0, 4 + (effort or len(cells) // 2), 0)
        )
        own = len(self.cells)
        self.cells.extend(cells)
        if scratch:
            self.cells.frombytes(bytes(8 * scratch))
        self._propagators.append(own)
        self._most_watches = max(self._most_watches, len(watches))
        self._watches += [watch << 32 | own for watch in watches]
        return own

    def require_room(self, cells: int) -> None:
        if len(self.cells) + cells > MAX_CELLS:
            raise LimitError("too large for the store")

    @property
    def trail_margin(self) -> int:
        """The most that one run of a propagator, and one decision, can put on the trail."""
        return 2 * len(self.cells) + 4 * min(self._bits, MAX_BITSET * (self._most_watches + 3))

    def finished(self) -> NDArray[np.int64]:
        """The store up to its queues, with every propagator queued."""
        watches = np.array(self._watches, dtype=np.int64)
        watches.sort()
        ring = 1 << len(self._propagators).bit_length()
        queues = np.zeros(2 * ring, dtype=np.int64)
        queues[: len(self._propagators)] = self._propagators
        cells: Any = np.concatenate([np.frombuffer(self.cells, dtype=np.int64), watches & 0xFFFFFFFF, queues])
        lists = np.add.outer(self.variables, _LISTS)
        cells[lists] = len(self.cells) + watches.searchsorted(lists << 32)
        cells[store.QUEUE], cells[store.QUEUE_MASK] = len(cells) - 2 * ring, ring - 1
        cells[store.TAIL] = len(self._propagators)
        return cells  # type: ignore[no-any-return]
