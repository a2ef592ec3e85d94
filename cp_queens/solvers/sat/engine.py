"""One PySAT solver, loaded with an encoding.

Use it away from the main thread only: there PySAT takes over Ctrl-C, and leaves the signal blocked afterwards.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from cp_queens.solvers.deadline import Deadline
from cp_queens.solvers.sat.encoding import Encoding

# Left out: Kissat ignores assumptions and aborts when a clause is added, Lingeling's licence forbids commercial
# use, and the Maple family writes proofs that do not check.
EngineName = Literal["cadical195", "cadical153", "cadical300", "glucose3", "glucose4", "glucose42", "minisat22"]

SLICE_PROPAGATIONS = 1_000_000
MAX_SLICE = 4000


class Engine:
    def __init__(
        self,
        name: EngineName,
        encoding: Encoding,
        deadline: Deadline,
        check: Callable[[], None],
        **settings: Any,
    ) -> None:
        from pysat.solvers import Solver

        self.pysat, self.deadline, self.check = Solver(name=name, **settings), deadline, check
        self.encoding = encoding
        if name == "cadical195":
            # Each slice would send CaDiCaL back to its focused mode, and it needs the stable one to find solutions.
            self.pysat.configure({"stabilizeonly": 1})
        self._meanings = {literal: (x.index, amount) for literal, (x, amount) in encoding.meanings().items()}
        self._bases = encoding.bases()
        self._slice = min(max(4 * 10**12 // (len(encoding.cnf.clauses) + 1) ** 2, 10), MAX_SLICE)

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        for i, clause in enumerate(clauses):
            if i % 4096 == 4095:
                self.check()
            self.pysat.add_clause(clause)

    def solve(self, assumptions: Sequence[int] = ()) -> tuple[int, ...] | None:
        """The values of the model's variables, or None if the clauses cannot be satisfied."""
        satisfiable = None
        while satisfiable is None:
            self.check()
            satisfiable = self._run_slice(list(assumptions))
        if not satisfiable:
            return None
        values = self._bases.copy()
        for literal in self.pysat.get_model()[: self.encoding.declared]:
            if literal > 0:
                index, amount = self._meanings[literal]
                values[index] += amount
        return tuple(values)

    def _run_slice(self, assumptions: list[int]) -> bool | None:
        """The engines cannot be interrupted, so they get a budget of conflicts at a time.

        It adapts to the propagations that it cost, and not to the seconds, so that a run repeats exactly.
        """
        before = self.pysat.accum_stats()["propagations"]
        self.pysat.conf_budget(self._slice)
        satisfiable: bool | None = self.pysat.solve_limited(assumptions)
        if satisfiable is None:
            work = max(self.pysat.accum_stats()["propagations"] - before, 1)
            self._slice = max(min(self._slice * SLICE_PROPAGATIONS // work, 2 * self._slice, MAX_SLICE), 10)
        return satisfiable

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *error: object) -> None:
        stats = self.pysat.accum_stats()
        self.deadline.tally(conflicts=stats["conflicts"], decisions=stats["decisions"])
        self.pysat.delete()
