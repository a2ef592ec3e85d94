"""The default solver, which puts our other solvers to work. This file says which ones enter for each question.

Most solvers are named, and not imported, because a small question ends before their turn.
"""

import pickle
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.expressions import Constraint, Sum
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Attempt, Deadline
from cp_queens.runtime.garbage import no_collections
from cp_queens.runtime.processes.workers import cores
from cp_queens.runtime.progress import Incumbent
from cp_queens.runtime.shortage import ShortageError, shortages_named
from cp_queens.runtime.statistics import Statistics
from cp_queens.solvers.auto.incremental import AutoSession
from cp_queens.solvers.auto.race import Ask, Entrant, Race
from cp_queens.solvers.backtrack.solver import Backtrack
from cp_queens.solvers.compiled.solver import Compiled
from cp_queens.solvers.contract import Solver, as_solution, parts
from cp_queens.solvers.incremental import Incremental
from cp_queens.solvers.limits import value_count
from cp_queens.solvers.options import validate
from cp_queens.solvers.registry import admits, as_solver

SMALL = 10_000
"""With more domain values than this in all, the reference gets no turn."""
LARGE = 2500
"""With more than this, the kernel of local search is worth loading first."""
REFERENCE_SECONDS = 0.12
"""A question is small if the reference answers it in less time than it takes to load a faster solver."""
LOADED_SECONDS = 0.015
"""The reference gets only this long to optimise if CP-SAT is loaded already, since no time for loading can be saved."""
OPENING_SECONDS = 1.5
"""So long may one solver try a small model in this process. It takes about as long to start the other processes."""
OPENING_SIZE = 100_000
"""A model whose pickle has more bytes is not small."""
TABULATING_SECONDS = 30.0
"""The members get a user's code as tables. If those take longer, or half of the time that is left, no member starts."""
CHOOSING_SECONDS = 5.0
"""The longest race to choose the solver of a count that is split."""

Rounds = Iterator[list[Entrant]]


def _is_arithmetic(model: Model) -> bool:
    """Whether it has wide domains or long sums of integers, which CP-SAT handles better than clauses do."""
    from cp_queens.solvers.cpsat.solver import MAX_VARIABLES
    from cp_queens.solvers.sat.choice import MAX_DIRECT

    if len(model.variables) > MAX_VARIABLES or any(len(d.domain) > MAX_DIRECT for d in model.declarations.values()):
        return True
    sums = (node for constraint in model.constraints for node in constraint.nodes() if isinstance(node, Sum))
    return any(
        sum(abs(weight) > 1 or not isinstance(term, Constraint) for weight, term in zip(s.weights, s.operands)) > 3
        for s in sums
    )


def _suits_the_kernel(model: Model) -> bool:
    from cp_queens.solvers.local.problem import fits

    return value_count(model) > max(LARGE, 10 * len(model.constraints)) and fits(model)


def _sat_and_cpsat(model: Model) -> list[Solver]:
    """The more promising one first."""
    names = ["cpsat", "sat"] if value_count(model) > SMALL**2 or _is_arithmetic(model) else ["sat", "cpsat"]
    return list(map(as_solver, names))


def _reference(model: Model, seconds: float = REFERENCE_SECONDS) -> Rounds:
    if value_count(model) <= SMALL:
        yield [Entrant(Backtrack(), limit=seconds)]


def _opening(model: Model, size: int, deadline: Deadline) -> Rounds:
    """Short tries in this process. A larger model gets one only if its question is often easy."""
    translation = size / 4e5  # at most about so many seconds
    if model.objective is None and size < 10 * OPENING_SIZE:
        guesses = _sat_and_cpsat(model)[: 2 if size < OPENING_SIZE else 1]
        yield from ([Entrant(guess, limit=OPENING_SECONDS / 4 + translation)] for guess in guesses)
    elif size < OPENING_SIZE * (10 if deadline.progress.has_later_ranks else 1):
        yield [Entrant(as_solver("cpsat"), limit=OPENING_SECONDS)]


def _in_turns(model: Model) -> Rounds:
    """For one solution, or the best, with one thread. The first entrant is a guess, which may save loading others."""
    cpsat, compiled = Entrant(as_solver("cpsat"), can_pause=False), Entrant(Compiled())
    sat, local = Entrant(as_solver("sat")), Entrant(as_solver("local"))
    if _suits_the_kernel(model):
        yield [local, sat, compiled, cpsat]
    elif model.objective is not None or _is_arithmetic(model):
        yield [cpsat, compiled, replace(sat, share=0.5), replace(local, share=0.1)]
    else:
        yield [sat, compiled, replace(cpsat, share=0.5), replace(local, share=0.1)]


def _for_sampling(model: Model) -> Rounds:
    """A seed must always reach the same solver, so each runs alone, and the clock decides nothing."""
    if _suits_the_kernel(model):
        yield [Entrant(as_solver("local"))]
    yield from ([Entrant(solver)] for solver in (*_sat_and_cpsat(model), Backtrack(), Compiled(), as_solver("local")))


def _for_listing(model: Model, deadline: Deadline) -> Rounds:
    """All of these list in lexicographic order, so one can go on where another was. CP-SAT is the last resort."""
    yield from _reference(model)
    compiled, permutation = Entrant(Compiled(order="input")), Compiled().permutation(model, deadline)
    if permutation is not None and len(permutation.allowed) <= 20:
        yield [compiled]
    yield [compiled, Entrant(as_solver("sat:order=lex"))]
    yield [Entrant(as_solver("cpsat"))]


def _for_counting(model: Model, deadline: Deadline) -> Rounds:
    """Plain search is faster where there are many solutions, and clause learning where there are few."""
    permutation = Compiled().permutation(model, deadline)
    if permutation is None or permutation.allowed.sum() <= 120:
        yield from _reference(model)
    if permutation is not None and (len(permutation.allowed) <= 20 or permutation.allowed.mean() > 0.6):
        yield [Entrant(Compiled())]
    is_small = len(model.variables) <= 20 and value_count(model) <= 400
    compiled, sat = Entrant(Compiled()), Entrant(as_solver("sat"))
    yield [compiled, sat] if is_small else [sat, compiled]
    yield [Entrant(as_solver("cpsat"))]


def _counting(model: Model, names: Sequence[str] | None) -> Ask:
    def ask(solver: Solver, deadline: Deadline) -> Iterator[tuple[int, int]]:
        found = solver.count(model, deadline) if names is None else (1 for _ in solver.project(model, names, deadline))
        return ((total, total) for total in accumulate(parts(found)))

    return ask


def _first(answers: Any) -> Any:
    with closing(answers):
        return next(answers)


def _raced(model: Model, rounds: Rounds, deadline: Deadline, must_finish: bool = False) -> Generator[Any, None, bool]:
    """Yield each solution that beats the incumbent, which is also the hint. Returns whether the search is over."""
    cost = model.cost

    def ask(solver: Solver, turns: Deadline) -> Iterator[tuple[int, Incumbent]]:
        hinted = model.copy()
        hinted.hint = (
            dict(zip(model.variables, deadline.progress.incumbent.values))
            if deadline.progress.incumbent
            else model.hint
        )
        for each in [solver.solve(hinted, turns)] if cost is None else solver.improve(hinted, turns):
            if each is not None:
                solution = None if cost is None else as_solution(model, each)
                found = Incumbent(0, each) if solution is None else Incumbent(solution[cost], solution.flat)
                yield -found.cost, found

    race = Race(model, ask, deadline)
    with closing(race.answers(rounds) if must_finish else race.opening(rounds)) as answers:
        for found in answers:
            if deadline.progress.incumbent is None or found.cost < deadline.progress.incumbent.cost:
                deadline.progress.incumbent = found
                yield found.values
    return race.is_over


@dataclass(frozen=True)
class Auto(Solver):
    """Runs the other solvers together, until one of them has the answer."""

    name = "auto"
    delegates = True
    workers: int = field(default=0, metadata={"help": "how many cores it may use to solve; 0 is all of them"})
    eager: bool = field(default=False, metadata={"help": "start every member at once, even on a tiny model"})
    has_one_thread: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        validate(self)

    def plain(self) -> Solver:
        return replace(self, has_one_thread=True)

    @property
    def waits_by_the_clock(self) -> bool:
        return not self.has_one_thread

    def with_workers(self, workers: int) -> Solver:
        return replace(self, workers=workers)

    def solve(self, model: Model, deadline: Deadline) -> Any:
        with closing(self.improve(model, deadline)) as found:
            return next(found, None)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Any:
        race = Race(model, lambda solver, turns: [(0, solver.sample(model, seed, turns))], deadline)
        return _first(race.answers(_for_sampling(model)))

    def improve(self, model: Model, deadline: Deadline) -> Generator[Any, None, None]:
        """A short opening in this process, then the portfolio. Without one, the solvers take turns here."""
        deadline.progress.incumbent = deadline.progress.bound = None
        is_loaded = model.objective is not None and not self.has_one_thread and "ortools" in sys.modules
        reference = _reference(model, LOADED_SECONDS if is_loaded else REFERENCE_SECONDS)
        if not self.eager and (yield from _raced(model, reference, deadline)):
            return
        if not self.has_one_thread and (yield from self._in_parallel(model, deadline)):
            return
        yield from _raced(model, _in_turns(model), deadline, must_finish=True)

    def _in_parallel(self, model: Model, deadline: Deadline) -> Generator[Any, None, bool]:
        """Returns whether the search is over."""
        wants_local = _suits_the_kernel(model)
        if wants_local and not self.eager:
            local = Entrant(as_solver("local"), limit=OPENING_SECONDS + len(model.variables) / 100_000)
            if (yield from _raced(model, iter([[local]]), deadline)):
                return True
        from cp_queens.solvers.portable import portable

        tabulating = Attempt(min(TABULATING_SECONDS, deadline.remaining / 2), deadline)
        try:
            with no_collections(), deadline.timing("translation"):
                packed, has_code = portable(model, model, tabulating)
        except InputError:
            return False
        if packed is None:
            return False
        if not (wants_local or self.eager):
            tabulated = pickle.loads(packed) if has_code else model  # no table is made twice
            if (yield from _raced(tabulated, _opening(model, len(packed), deadline), deadline)):
                return True
        from cp_queens.solvers.auto.members import roles
        from cp_queens.solvers.auto.portfolio import Portfolio

        try:
            with shortages_named():
                size = self.workers or cores()
                able = [role for role in roles(model, size, wants_local) if admits(role.solver, model)]
        except ShortageError:
            return False
        portfolio = Portfolio(model, packed, able, size, deadline, self.eager)
        yield from portfolio.improvements()
        return portfolio.is_proved

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Any]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Any]:
        model = model.copy()
        model.phases = ()  # solvers follow `branch`, and then their order is neither lexicographic nor the same
        race = Race(model, lambda solver, turns: enumerate(solver.project(model, names, turns), 1), deadline, True)
        return race.answers(_for_listing(model, deadline))

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        """The parts add up to the highest count that any one solver has reached."""
        race = Race(model, _counting(model, None), deadline, True)
        with closing(race.answers(_for_counting(model, deadline))) as totals:
            yield from (after - before for before, after in pairwise(chain([0], totals)))

    def for_counting(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> Solver:
        race = Race(model, _counting(model, names), Attempt(CHOOSING_SECONDS, deadline), True)
        solver = race.choice(_for_counting(model, deadline))
        deadline.check()
        deadline.stats = Statistics(solver=solver.label)
        return solver

    def incremental(self, model: Model) -> Incremental:
        """`sat` answers most quickly, and says which assumptions clash, unless the domains are too wide for it."""
        names = ["cpsat", "sat"] if value_count(model) > SMALL * 10 else ["sat", "cpsat"]
        return AutoSession(self, model, map(as_solver, names))
