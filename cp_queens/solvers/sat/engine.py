"""One PySAT solver, loaded with an encoding.

Use it away from the main thread only: there PySAT takes over Ctrl-C, and leaves the signal blocked afterwards.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from cp_queens.modelling.expressions import Variable
from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.sat.encoding import Encoding

# Left out: Kissat ignores assumptions and aborts when a clause is added, Lingeling's licence forbids commercial
# use, and the Maple family writes proofs that do not check.
EngineName = Literal["cadical195", "cadical153", "cadical300", "glucose3", "glucose4", "glucose42", "minisat22"]

SLICE_PROPAGATIONS = 1_000_000
MAX_SLICE = 4000
LARGE = 30_000
"""Past this many clauses, conflicts are slow, and the first slice is shorter."""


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
        self._meanings = {literal: (x.index, amount) for literal, (x, amount) in encoding.meanings().items()}
        self._bases = encoding.bases()
        size = len(encoding.cnf.clauses)
        self._slice = max(MAX_SLICE * LARGE**2 // max(size, LARGE) ** 2, 10)
        if name == "cadical195":
            # Each call would try "lucky" assignments again, and go back to the focused mode. The short slices of a
            # large formula then never reach the stable mode, which is the one that finds solutions.
            self.pysat.configure({"lucky": 0, "stabilizeonly": int(size > LARGE)})

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        for i, clause in enumerate(clauses):
            if i % 4096 == 4095:
                self.check()
            self.pysat.add_clause(clause)

    def solve(self, assumptions: Sequence[int] = ()) -> tuple[int, ...] | None:
        """The values of the model's variables, or None if the clauses cannot be satisfied."""
        satisfiable = self._run_slice(assumptions)
        while satisfiable is None:
            before = self.pysat.accum_stats()["propagations"]
            satisfiable = self._run_slice(assumptions)
            # The budget adapts to the propagations that it cost, and not to the seconds, so a run repeats exactly.
            work = max(self.pysat.accum_stats()["propagations"] - before, 1)
            self._slice = max(min(self._slice * SLICE_PROPAGATIONS // work, 2 * self._slice, MAX_SLICE), 10)
        return self._values() if satisfiable else None

    def follow(self, hint: Mapping[Variable, int]) -> tuple[int, ...] | None:
        """A solution with the hinted values, if one slice finds it. Later searches lean toward those values too."""
        domains = self.encoding.flat.domains
        wish = [each for x, value in hint.items() if value in domains[x] for each in self.encoding.literals(x, value)]
        if not wish:
            return None
        self.pysat.set_phases(wish)
        return self._values() if self._run_slice(wish) else None

    def _values(self) -> tuple[int, ...]:
        values = self._bases.copy()
        for literal in self.pysat.get_model()[: self.encoding.declared]:
            if literal > 0:
                index, amount = self._meanings[literal]
                values[index] += amount
        return tuple(values)

    def _run_slice(self, assumptions: Sequence[int]) -> bool | None:
        """The engines cannot be interrupted, so they get a budget of conflicts at a time."""
        self.check()
        self.pysat.conf_budget(self._slice)
        return self.pysat.solve_limited(assumptions)  # type: ignore[no-any-return]

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *error: object) -> None:
        stats = self.pysat.accum_stats()
        self.deadline.tally(conflicts=stats["conflicts"], decisions=stats["decisions"])
        self.pysat.delete()
