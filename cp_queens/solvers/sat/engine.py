"""One PySAT solver, loaded with an encoding.

Use it away from the main thread only: there PySAT takes over Ctrl-C, and leaves the signal blocked afterwards.
"""

import math
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any, Literal, Self

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Variable
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.bisection import OutOfBudget
from cp_queens.solvers.sat.cnf import FALSE, TRUE
from cp_queens.solvers.sat.encoding import Encoding

# Left out: Kissat ignores assumptions and aborts when a clause is added, Lingeling's licence forbids commercial
# use, and the Maple family writes proofs that do not check.
EngineName = Literal["cadical195", "cadical153", "cadical300", "glucose3", "glucose4", "glucose42", "minisat22"]

SLICE_PROPAGATIONS = 1_000_000
MAX_SLICE = 4000
LARGE = 30_000
"""Past this many clauses, conflicts are slow, and the first slice is shorter."""


def _first_slice(clauses: int) -> int:
    return max(MAX_SLICE * LARGE**2 // max(clauses, LARGE) ** 2, 10)


class SatEngine:
    def __init__(self, name: EngineName, encoding: Encoding, check: Callable[[], None], **settings: Any) -> None:
        if name == "cadical300" and sys.platform == "win32":  # pysathq/pysat 222
            raise LimitError("cadical300 can crash on Windows, so choose another engine, such as cadical195")
        from pysat.solvers import Solver

        self.pysat, self.check, self._reported = Solver(name=name, **settings), check, Counter[str]()
        self.encoding = encoding
        self._loaded = 0
        size = len(encoding.cnf.clauses)
        self._slice = _first_slice(size)
        if name == "cadical195":
            # Each call would try "lucky" assignments again, and go back to the focused mode. The short slices of a
            # large formula then never reach the stable mode, which is the one that finds solutions.
            self.pysat.configure({"lucky": 0, "stabilizeonly": int(size > LARGE)})

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        for i, clause in enumerate(clauses):
            if i % 4096 == 4095:
                self.check()
            self.pysat.add_clause(clause)

    def add_new_clauses(self, seed: int = 0) -> None:
        """Add the encoding's clauses that this engine does not have yet. A seed other than 0 shuffles them."""
        clauses, self._loaded = self.encoding.cnf.clauses[self._loaded :], len(self.encoding.cnf.clauses)
        if len(clauses) > LARGE:
            self._slice = min(self._slice, _first_slice(self._loaded))
        if seed:
            random.Random(seed).shuffle(clauses)
        self.add(clauses)

    def solve(self, assumptions: Sequence[int] = (), budget: float = math.inf) -> tuple[int, ...] | None:
        """The values of the model's variables, or None if the clauses cannot be satisfied.

        It raises `OutOfBudget` after about `budget` conflicts.
        """
        if FALSE in assumptions:
            return None
        assumptions = [literal for literal in assumptions if literal != TRUE]
        self._slice = int(min(self._slice, budget))
        satisfiable = self._run_slice(assumptions)
        while satisfiable is None:
            if (budget := budget - self._slice) <= 0:
                raise OutOfBudget
            before = self.pysat.accum_stats()["propagations"]
            satisfiable = self._run_slice(assumptions)
            # The budget adapts to the propagations that it cost, and not to the seconds, so a run repeats exactly.
            work = max(self.pysat.accum_stats()["propagations"] - before, 1)
            self._slice = max(min(self._slice * SLICE_PROPAGATIONS // work, 2 * self._slice, MAX_SLICE), 10)
        return self._values() if satisfiable else None

    def follow(self, hint: Mapping[Variable, int], assumptions: Sequence[int] = ()) -> tuple[int, ...] | None:
        """A solution with the hinted values, if one slice finds it. Later searches lean toward those values too."""
        domains = self.encoding.flat.domains
        wish = [each for x, value in hint.items() if value in domains[x] for each in self.encoding.literals(x, value)]
        if not wish or FALSE in assumptions:
            return None
        self.pysat.set_phases(wish)
        return self._values() if self._run_slice([*wish, *(each for each in assumptions if each != TRUE)]) else None

    def _values(self) -> tuple[int, ...]:
        return self.encoding.decode(self.pysat.get_model()[: self.encoding.declared])

    def _run_slice(self, assumptions: Sequence[int]) -> bool | None:
        """The engines cannot be interrupted, so they get a budget of conflicts at a time."""
        self.check()
        self.pysat.conf_budget(self._slice)
        return self.pysat.solve_limited(assumptions)  # type: ignore[no-any-return]

    def report(self, deadline: Deadline) -> None:
        """Add its work since the last report to the statistics."""
        totals = Counter({name: self.pysat.accum_stats()[name] for name in ("conflicts", "decisions")})
        deadline.stats.tally(**{name: total - self._reported[name] for name, total in totals.items()})
        self._reported = totals

    def close(self) -> None:
        self.pysat.delete()

    @contextmanager
    def used_by(self, deadline: Deadline) -> Iterator[Self]:
        with closing(self):
            try:
                yield self
            finally:
                self.report(deadline)
