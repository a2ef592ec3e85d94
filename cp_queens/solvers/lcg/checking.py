"""The checking mode: each explanation is tested against the plain meaning of its constraint, when it is made.

An explanation is right if its atoms are true, and if no assignment keeps the constraint, those atoms, and the opposite
of the atom that is explained. A wrong one would not show at once. It would make the search lose a solution much later.
"""

import ctypes
import math
import random
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.compiled.engine.atoms import (
    BOUNDS,
    FALSE,
    FIRST_BOUNDS,
    is_false,
    is_true,
    opposite,
    side_of,
    value_of,
)
from cp_queens.solvers.compiled.engine.reasons import REASON_COUNT, REASONS
from cp_queens.solvers.compiled.engine.store import NAMES, SCOPE, SIDE
from cp_queens.solvers.lcg.layout import LearningLayout
from cp_queens.solvers.lcg.state import NO_VALUE, SCOPES

MAX_ASSIGNMENTS = 1000
"""An explanation that leaves at most this many assignments is tested on all of them. Any other gets a sample."""
SAMPLE_SIZE = 100

_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)


class Searching(Protocol):
    """The part of the engine that the checks read."""

    layout: LearningLayout
    store: NDArray[np.int64]
    arrays: dict[int, NDArray[np.int64]]


class WrongExplanationError(RuntimeError):
    """A fault in a propagator's `refute`."""


class Checker:
    def __init__(self, tally: Counter[str] | None = None) -> None:
        self.counts, self._tally = Counter[str](), tally
        self._fault: BaseException | None = None
        self._chance = random.Random(0)

    def address_for(self, engine: Searching) -> int:
        """Where the function starts that the kernels call. An exception cannot pass through them, so it is kept."""

        def callback(_store: int, propagator: int, statement: int) -> int:
            try:
                if self._fault is None:
                    self.check(
                        engine, propagator, statement, engine.arrays[REASONS][: engine.store[REASON_COUNT]].tolist()
                    )
            except BaseException as fault:
                self._fault = fault
            return 0

        self._callback = _Callback(callback)
        return ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def report(self, deadline: Deadline) -> None:
        """Hand over the counts of a slice, and raise the first fault."""
        deadline.stats.tally(**self.counts)
        if self._tally is not None:
            self._tally.update(self.counts)
        self.counts.clear()
        if self._fault is not None:
            raise self._fault

    def check(self, engine: Searching, propagator: int, statement: int, reasons: Sequence[int]) -> None:
        assert engine.layout.explainers is not None
        explainer = engine.layout.explainers[propagator]

        def fault(problem: str) -> WrongExplanationError:
            name, result = explainer.refute.__module__.rpartition(".")[2], _text(engine, statement)
            return WrongExplanationError(
                f"{name} explains {result} by {[_text(engine, each) for each in reasons]}, but {problem}"
            )

        if untrue := [each for each in reasons if not is_true(engine.arrays[BOUNDS], each)]:
            raise fault(f"{_text(engine, untrue[0])} is not true")
        domains = {x: _first_domain(engine, x) for x in _scope(engine, propagator)}
        for each in *reasons, opposite(statement):
            if (x := engine.layout.owners[side_of(each) >> 1]) in domains:
                domains[x] = _narrowed(engine, domains[x], each)
        for values in self._assignments(list(domains.values())):
            if explainer.holds(assignment := dict(zip(domains, values))):
                raise fault(f"the constraint holds for {assignment}")

    def _assignments(self, domains: Sequence[Sequence[int]]) -> Iterable[Sequence[int]]:
        if math.prod(map(len, domains)) <= MAX_ASSIGNMENTS:
            self.counts["checked_in_full"] += 1
            return product(*domains) if all(domains) else ()
        self.counts["checked_on_sample"] += 1
        choose = self._chance.choice
        # A wrong bound shows most often at an end of a domain.
        return ([choose((each[0], each[-1], choose(each))) for each in domains] for _ in range(SAMPLE_SIZE))


def _scope(engine: Searching, propagator: int) -> list[int]:
    scopes = engine.arrays[SCOPES][:-1]
    start, end = engine.store[propagator + SCOPE], scopes.searchsorted((propagator + 1) << 32)
    return [int(each) & 0xFFFFFFFF for each in scopes[start:end]]


def _first_domain(engine: Searching, x: int) -> Sequence[int]:
    """The values that a variable had before the first decision. An explanation need not name that much."""
    layout, bounds = engine.layout, engine.arrays[FIRST_BOUNDS]
    values = range(bounds[layout.cells[x + SIDE]], 1 - bounds[layout.cells[x + SIDE] + 1])
    if layout.is_wide(x):
        return values
    names = layout.cells[x + NAMES] - layout.bounds(x)[0]
    return [value for value in values if not is_false(bounds, layout.value_atoms[names + value])]


def _narrowed(engine: Searching, domain: Sequence[int], statement: int) -> Sequence[int]:
    named, is_upper = engine.layout.named_values[side_of(statement) >> 1], statement & 1
    if named != NO_VALUE:
        return [value for value in domain if (value != named) == is_upper]
    if is_upper:
        return domain[: bisect_right(domain, -value_of(statement))]
    return domain[bisect_left(domain, value_of(statement)) :]


def _text(engine: Searching, statement: int) -> str:
    """A variable is named by its place in the store."""
    x, named = engine.layout.owners[side_of(statement) >> 1], engine.layout.named_values[side_of(statement) >> 1]
    if statement == FALSE:
        return "its failure"
    if named != NO_VALUE:
        return f"v{x} {'!=' if statement & 1 else '=='} {named}"
    return f"v{x} <= {-value_of(statement)}" if statement & 1 else f"v{x} >= {value_of(statement)}"
