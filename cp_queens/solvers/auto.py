"""Picks the solver that suits the model and the question. Where the structure does not decide, short trials do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Constraint, Sum
from cp_queens.modelling.model import Model
from cp_queens.solvers.backtrack import Backtrack
from cp_queens.solvers.compiled import Compiled
from cp_queens.solvers.contract import GaveUp, Solver, parts
from cp_queens.solvers.cpsat import MAX_VARIABLES, CpSat
from cp_queens.solvers.limits import value_count
from cp_queens.solvers.local import Local
from cp_queens.solvers.running.deadline import Deadline, Trial
from cp_queens.solvers.running.statistics import Statistics
from cp_queens.solvers.sat import Sat
from cp_queens.solvers.sat.integers import MAX_NARROW

SMALL = 10_000
"""With more domain values than this in all, the reference gets no trial."""
LARGE = 2500
"""With more than this, local search is worth loading."""
REFERENCE_SECONDS = 0.12
"""A question is small if the reference answers it in less time than it takes to load a faster solver."""
TRIAL_SECONDS = (0.3, 1.0, 4.0)
PLENTY = 200
"""A trial that finds this many solutions has shown that they are not scarce."""


def _trial(ask: Callable[[Deadline], Iterable[Any]], seconds: float, deadline: Deadline) -> tuple[bool, int]:
    """Whether a solver finishes within the time, and how much it yields."""
    trial, found = Trial(seconds, deadline), 0
    try:
        for _ in ask(trial):
            found += 1
        return True, found
    except TimeoutError:
        return False, found


def _is_small(model: Model, ask: Callable[[Deadline], Iterable[Any]], deadline: Deadline) -> bool:
    return value_count(model) <= SMALL and _trial(ask, REFERENCE_SECONDS, deadline)[0]


def _is_arithmetic(model: Model) -> bool:
    """Whether it has wide domains or long sums of integers, which CP-SAT handles better than clauses do."""
    if len(model.variables) > MAX_VARIABLES or any(len(d.domain) > MAX_NARROW for d in model.declarations.values()):
        return True
    sums = (node for constraint in model.constraints for node in constraint.nodes() if isinstance(node, Sum))
    return any(
        sum(abs(weight) > 1 or not isinstance(term, Constraint) for weight, term in zip(s.weights, s.operands)) > 3
        for s in sums
    )


def _solvers(model: Model, deadline: Deadline, seeded: bool) -> Iterator[Solver]:
    """For one solution. A seed must always reach the same solver, so then no trial is timed."""
    if not seeded and _is_small(model, lambda trial: [Backtrack().solve(model, trial)], deadline):
        yield Backtrack()
    if value_count(model) > max(LARGE, 10 * len(model.constraints)):
        yield Local()
    yield from (CpSat(), Sat()) if value_count(model) > SMALL**2 or _is_arithmetic(model) else (Sat(), CpSat())
    yield Backtrack()


def _optimisers(model: Model, deadline: Deadline) -> Iterator[Solver]:
    if _is_small(model, lambda trial: Backtrack().improve(model, trial), deadline):
        yield Backtrack()
    if value_count(model) <= SMALL and not _is_arithmetic(model):  # SAT often solves a small cover or packing
        with suppress(LimitError):
            if _trial(lambda trial: Sat().improve(model, trial), min(1.5, deadline.remaining / 4), deadline)[0]:
                yield Sat()
    yield from (CpSat(), Sat(), Compiled())


def _enumerators(model: Model, compiled: Compiled, sat: Sat, deadline: Deadline) -> Iterator[Solver]:
    """Plain search is faster where there are many solutions, and clause learning where there are few."""
    permutation = compiled.permutation(model, deadline)
    is_open = permutation is not None and (
        len(permutation.allowed) <= 20 or (compiled.order != "input" and permutation.allowed.mean() > 0.6)
    )
    yield compiled if is_open else _race(model, compiled, sat, deadline)
    yield from (sat, compiled, CpSat())


def _race(model: Model, compiled: Compiled, sat: Sat, deadline: Deadline) -> Solver:
    def run(solver: Solver, seconds: float) -> tuple[bool, int]:
        solver.admit(model)
        return _trial(lambda trial: islice(solver.solutions(model, trial), PLENTY), seconds, deadline)

    for seconds in TRIAL_SECONDS:
        try:
            finished, by_sat = run(Sat(), seconds)
            if finished and by_sat < PLENTY:
                return sat
            finished, by_search = run(compiled, seconds)
        except LimitError:  # one of the two refuses the model, and the other is next in line
            return sat
        if finished or max(by_sat, by_search) >= 10:
            return compiled if finished or by_search >= by_sat else sat
    return compiled if len(model.variables) <= 20 and value_count(model) <= 400 else sat


def _counters(model: Model, deadline: Deadline, names: Sequence[str] | None = None) -> Iterator[Solver]:
    """For counting, best first."""
    shown = list(model.declarations) if names is None else names
    permutation = Compiled().permutation(model, deadline)
    is_large = permutation is not None and permutation.allowed.sum() > 120
    if not is_large and _is_small(model, lambda trial: Backtrack().project(model, shown, trial), deadline):
        yield Backtrack()
    yield from _enumerators(model, Compiled(), Sat(), deadline)


@dataclass(frozen=True)
class Auto(Solver):
    """Picks the solver that suits the model and the question."""

    name = "auto"
    delegates = True

    def for_counting(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> Solver:
        solver: Solver = next(_first(_counters(model, deadline, names), model, deadline, lambda solver: [solver]))
        return solver

    def for_conflicts(self) -> Sat:
        return Sat()

    def solve(self, model: Model, deadline: Deadline) -> Any:
        return next(_first(_solvers(model, deadline, False), model, deadline, lambda s: [s.solve(model, deadline)]))

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Any:
        solvers = _solvers(model, deadline, True)
        return next(_first(solvers, model, deadline, lambda s: [s.sample(model, seed, deadline)]))

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Any]:
        return _first(_optimisers(model, deadline), model, deadline, lambda s: s.improve(model, deadline))

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        return _first(_counters(model, deadline), model, deadline, lambda s: parts(s.count(model, deadline)))

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Any]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Any]:
        """The reference starts. If it proves slow, another solver with the same order takes over where it was."""
        model = model.copy()
        model.phases = ()  # solvers follow `branch`, and then their order is neither lexicographic nor the same
        listed, trial = 0, Trial(REFERENCE_SECONDS, deadline)
        if value_count(model) <= SMALL:
            deadline.statistics.solver = Backtrack.name
            with suppress(TimeoutError):
                for listed, values in enumerate(Backtrack().project(model, names, trial), 1):  # noqa: B007
                    with trial.paused():  # the reader's time does not count against the reference
                        yield values
                deadline.statistics.merge(trial.statistics)
                return
        solvers = _enumerators(model, Compiled(order="input"), Sat(order="lex"), deadline)
        yield from islice(_first(solvers, model, deadline, lambda s: s.project(model, names, deadline)), listed, None)


def _first(
    solvers: Iterable[Solver], model: Model, deadline: Deadline, ask: Callable[[Solver], Iterable[Any]]
) -> Iterator[Any]:
    """The answers of the first solver that gives any. One that refuses or gives up does so before it yields."""
    failures: dict[str, Exception] = {}
    for solver in solvers:
        try:
            solver.admit(model)
            deadline.statistics = Statistics(solver=solver.label)
            yield from ask(solver)
            return
        except (LimitError, GaveUp) as error:
            failures[solver.name] = error
    reasons = "; ".join(f"{name}: {error}" for name, error in failures.items())
    gave_up = any(isinstance(error, GaveUp) for error in failures.values())
    raise GaveUp(reasons) if gave_up else LimitError(f"the solvers refuse it ({reasons})")
