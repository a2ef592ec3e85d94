"""Lays out a model for the search that learns: the store, the sides, the atoms of values and the clauses."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.errors import LimitError
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.compiled.engine.atoms import FALSE, MAX_VALUE, SIDE_BITS, atom, opposite
from cp_queens.solvers.compiled.engine.layout import Explainer, Kernel, Layout
from cp_queens.solvers.compiled.engine.literals import ABOVE, AT_MOST, EQUAL, Literal, negation
from cp_queens.solvers.compiled.engine.store import BITS, IS_WIDE, NAMES, REFUTE, SIDE
from cp_queens.solvers.compiled.limits import FEW_VALUES, MAX_BITSET, MAX_CELLS
from cp_queens.solvers.lcg import events
from cp_queens.solvers.lcg.settings import TooWideError
from cp_queens.solvers.lcg.state import NO_VALUE

MAX_VALUE_ATOMS = 2_000_000
"""After this many, the other variables stay wide."""


class LearningLayout(Layout):
    """Each variable is wide until some constraint asks for holes in it, because each value then costs a boolean."""

    learns = True
    changers = events.narrow, events.erase, events.assign

    def __init__(self, deadline: Deadline, is_checked: bool) -> None:
        self.owners, self.named_values, self.first_bounds = array("q"), array("q"), array("q")
        """The first two have a cell for each variable, hidden booleans included. The third has one for each side."""
        self.value_atoms, self.new_clauses = array("q"), array("q")
        self.explainers: dict[int, Explainer] | None = {} if is_checked else None
        self.largest_propagator = 0
        self.orders: dict[tuple[int, int], dict[Literal, int]] = defaultdict(dict)
        """For two variables `x` and `y`: the literals that imply `x + gap <= y`, each with its gap."""
        self._flags: dict[tuple[int, int], Literal] = {}
        super().__init__(deadline)

    def variable(self, low: int, high: int, values: Iterable[int] | None = None) -> int:
        if max(-low, high) >= MAX_VALUE:
            raise TooWideError(f"a value is as large as {max(-low, high):,}, and the limit is {MAX_VALUE - 1:,}")
        x = super().variable(low, high, values)
        self.cells[x + IS_WIDE], self.cells[x + SIDE] = True, self._new_sides(x, NO_VALUE, low, high)
        return x

    def _new_sides(self, owner: int, named_value: int, low: int, high: int) -> int:
        self.owners.append(owner)
        self.named_values.append(named_value)
        self.first_bounds.extend((low, -high))
        return len(self.first_bounds) - 2

    def allow_holes(self, variables: Iterable[int]) -> None:
        for x in variables:
            if self.is_wide(x) and 2 < self.span(x) <= MAX_BITSET and len(self.value_atoms) < MAX_VALUE_ATOMS:
                self._name_values(x)

    def _name_values(self, x: int) -> None:
        """The least and the largest value need no boolean, because a bound says the same."""
        (low, high), cells = self.bounds(x), self.cells
        cells[x + IS_WIDE], cells[x + NAMES] = False, len(self.value_atoms)
        bits = int.from_bytes(cells[x + BITS : x + BITS + (high - low) // 64 + 1].tobytes(), "little")
        self.value_atoms.append(atom(cells[x + SIDE] + 1, -low))
        for value in range(low + 1, high):
            self.value_atoms.append(atom(self._new_sides(x, value, 0, 1), 1) if bits >> value - low & 1 else FALSE)
        self.value_atoms.append(atom(cells[x + SIDE], high))

    def equality(self, x: int, value: int) -> Literal:
        """A variable with many values stays wide, and gets a flag for this one value."""
        low, high = self.bounds(x)
        if value in (low, high):
            return (x, AT_MOST, low) if value == low else (x, ABOVE, high - 1)
        if not low < value < high:
            return negation(self.true)
        if self.span(x) <= FEW_VALUES:
            self.allow_holes([x])
        if not self.is_wide(x):
            return x, EQUAL, value
        if (x, value) not in self._flags:
            flag = self._flags[x, value] = self.variable(0, 1), ABOVE, 0
            self.keeps_clause([negation(flag), (x, AT_MOST, value)])
            self.keeps_clause([negation(flag), (x, ABOVE, value - 1)])
            self.keeps_clause([flag, (x, AT_MOST, value - 1), (x, ABOVE, value)])
        return self._flags[x, value]

    def atom_for(self, literal: Literal) -> int:
        x, relation, value = literal
        low, high = self.bounds(x)
        if relation < EQUAL:
            statement: int = atom(self.cells[x + SIDE] + 1, -min(max(value, low - 1), high))
        else:
            statement = self.value_atoms[self.cells[x + NAMES] + value - low]
        return opposite(statement) if relation & 1 else statement

    def note_order(self, condition: Literal, x: int, gap: int, y: int) -> None:
        if condition != self.true:
            self.orders[x, y].setdefault(condition, gap)

    def keeps_clause(self, literals: Sequence[Literal]) -> bool:
        self.add_clause([self.atom_for(literal) for literal in literals])
        return True

    def add_clause(self, atoms: Sequence[int]) -> None:
        self.new_clauses.extend((len(atoms), 0, 0, *atoms))
        if len(self.new_clauses) > MAX_CELLS // 2 or len(self.first_bounds) >> SIDE_BITS:
            raise LimitError("too many clauses")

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
        assert explainer is not None
        own = super().post(kernel, cells, watches, scratch=scratch, effort=effort)
        self.cells[own + REFUTE] = jit.address(explainer.refute, self.deadline)
        self.largest_propagator = max(self.largest_propagator, len(cells))
        if self.explainers is not None:
            self.explainers[own] = explainer
        return own

    def scopes(self) -> NDArray[np.int64]:
        """`propagator << 32 | variable` for each variable of each propagator, in rising order, and then a 0."""
        watches, variables = np.array(self._watches, dtype=np.int64), np.array(self.variables, dtype=np.int64)
        watched = variables[variables.searchsorted(watches >> 32, side="right") - 1]
        return np.append(np.unique((watches & 0xFFFFFFFF) << 32 | watched), 0)
