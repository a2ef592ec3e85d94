"""What one rule remembers, for one order of its variables: an automaton with as few states as possible.

It has a table for each variable, with a row for each state and a column for each class of values that act alike. A cell
has the next state, or DEAD. Before the first variable and after the last, the only state is 0.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.flat.form import Check
from cp_queens.modelling.errors import LimitError
from cp_queens.solvers.diagram.rules import Cells, Ranges, RowRule, Rule, SumRule

DEAD = -1
MAX_CELLS = 4_000_000
"""Of the tables of one rule."""
MAX_SUM_CELLS = 300_000
"""A sum with larger tables gets none, if it can do without. Its state is then the sum itself."""


class Tables:
    def __init__(self, tables: Sequence[Cells], check: Check) -> None:
        self.of = _minimised(tables, check)
        self.states = max(map(len, self.of))
        self.acts = [(table != np.arange(len(table))[:, None]).any(axis=0) for table in self.of]
        """For each table, the classes of values that change some state."""
        self.by_class = [table.T.ravel() for table in self.of]


class WideSum(NamedTuple):
    """For each variable: its gains, and the least and the largest sum that can still end well after it."""

    gains: tuple[tuple[int, ...], ...]
    limits: tuple[tuple[int, int], ...]
    states: int


class Automaton:
    def __init__(self, variables: Sequence[int], classes: Sequence[Cells], memory: Tables | WideSum) -> None:
        self.variables, self.classes = variables, classes
        """For each variable, the class of each value."""
        self.memory = memory
        """Rules of the same shape share this."""

    @cached_property
    def chances(self) -> list[NDArray[np.float64]] | None:
        """After each variable and for each state: how likely it is that random values keep the rule, as a logarithm."""
        if not isinstance(self.memory, Tables):
            return None
        chances = [np.zeros(1)]
        for table, classes in zip(self.memory.of[:0:-1], self.classes[:0:-1]):
            ways = np.append(np.exp(chances[-1] - chances[-1].max(initial=-700)), 0)[table] @ np.bincount(classes)
            chances.append(np.log(ways.clip(1e-300)))
        return chances[::-1]


class Automata:
    """Makes automata, and remembers their shapes, because most models have many rules of one shape."""

    def __init__(self, domains: Sequence[Sequence[int]], check: Check) -> None:
        self._domains, self._check = domains, check
        self._memories: dict[object, Tables | WideSum] = {}
        self._classes: dict[bytes, tuple[tuple[int, ...], Cells]] = {}

    def of(self, rule: Rule, variables: Sequence[int]) -> Automaton:
        return self._of_sum(rule, variables) if isinstance(rule, SumRule) else self._of_rows(rule, variables)

    def _of_sum(self, rule: SumRule, variables: Sequence[int]) -> Automaton:
        gains, classes = zip(*(self._distinct(rule.gains[x]) for x in variables))
        if (key := (gains, rule.allowed)) not in self._memories:
            self._memories[key] = _sum_memory(gains, rule.allowed, self._check)
        return Automaton(variables, classes, self._memories[key])

    def _distinct(self, gains: Cells) -> tuple[tuple[int, ...], Cells]:
        if (key := gains.tobytes()) not in self._classes:
            values, classes = np.unique(gains, return_inverse=True)
            self._classes[key] = tuple(values.tolist()), classes
        return self._classes[key]

    def _of_rows(self, rule: RowRule, variables: Sequence[int]) -> Automaton:
        rows, sizes = (
            rule.rows[:, list(map(rule.variables.index, variables))],
            [len(self._domains[x]) for x in variables],
        )
        if (key := (rows.tobytes(), *sizes, rule.is_allowed)) not in self._memories:
            self._memories[key] = Tables(_row_tables(rows, sizes, rule.is_allowed, self._check), self._check)
        return Automaton(variables, list(map(np.arange, sizes)), self._memories[key])


def _sum_memory(gains: tuple[tuple[int, ...], ...], allowed: Ranges, check: Check) -> Tables | WideSum:
    """A state is the sum so far. All the sums that are sure to end in one range are one state."""
    lows, highs = np.array([*allowed, (2**62, 2**62)], dtype=np.int64).T
    sums, tables, cells = np.zeros(1, dtype=np.int64), [], 0
    rest = total = sum(own[-1] for own in gains)
    for own in gains:
        check()
        rest, cells = rest - own[-1], cells + len(sums) * len(own)
        if cells > MAX_SUM_CELLS and len(allowed) == 1:
            (low, high), rests = allowed[0], (total - np.cumsum([each[-1] for each in gains])).tolist()
            return WideSum(gains, tuple((low - each, high) for each in rests), high + 1)
        _require_small(cells)
        after = sums[:, None] + own
        nearest = highs.searchsorted(after)
        is_possible = lows[nearest] <= after + rest
        is_sure = (lows[nearest] <= after) & (after + rest <= highs[nearest])
        tables.append(np.full(after.shape, DEAD))
        sums, tables[-1][is_possible] = np.unique(
            np.where(is_sure, lows[nearest], after)[is_possible], return_inverse=True
        )
    tables[-1] = tables[-1].clip(max=0)
    return Tables(tables, check)


def _row_tables(rows: Cells, sizes: Sequence[int], is_allowed: bool, check: Check) -> list[Cells]:
    """A state is the beginning of some rows. With forbidden rows, one more state is for values that begin none."""
    states, count, tables = np.zeros(len(rows), dtype=np.int64), 1, list[Cells]()
    for column, size in zip(rows.T, sizes):
        check()
        _require_small(sum(table.size for table in tables) + count * size)
        cells, states = np.unique(states * size + column, return_inverse=True)
        tables.append(np.full((count, size), DEAD if is_allowed else len(cells)))
        tables[-1].flat[cells], count = range(len(cells)), len(cells) + (not is_allowed)
    tables[-1] = tables[-1].clip(max=0) if is_allowed else np.where(tables[-1] == count - 1, 0, DEAD)
    return tables


def _minimised(tables: Sequence[Cells], check: Check) -> list[Cells]:
    """From the end, merge the states that have equal rows, and drop those that lead nowhere. The first state stays."""
    numbers, result = [0], []
    for place in reversed(range(len(tables))):
        check()
        rows = np.array([*numbers, DEAD])[tables[place]]
        known: dict[bytes, int] = {}
        is_alive = ((rows != DEAD).any(axis=1) | (place == 0)).tolist()
        numbers = [known.setdefault(row.tobytes(), len(known)) if alive else DEAD for row, alive in zip(rows, is_alive)]
        result.append(np.frombuffer(b"".join(known), dtype=rows.dtype).reshape(len(known), rows.shape[1]))
    return result[::-1]


def _require_small(cells: int) -> None:
    if cells > MAX_CELLS:
        raise LimitError(f"one constraint must remember so much that its tables pass the limit of {MAX_CELLS:,} cells")
