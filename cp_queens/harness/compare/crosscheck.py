"""Runs several solvers on one model, and finds where they are wrong."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from cp_queens.harness.compare.failures import failure_of
from cp_queens.harness.compare.ledger import Ledger
from cp_queens.harness.compare.report import Disagreement, Run
from cp_queens.harness.judge import Knowledge, contradiction
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import fault
from cp_queens.modelling.solution import Solution
from cp_queens.questions.session import Session
from cp_queens.solvers.contract import Solver, parts


@dataclass
class CrossCheck:
    model: Model
    names: Sequence[str] | None
    optimal: bool | None
    time_limit: float | None
    ledger: Ledger
    side: int = 0
    view: Callable[[Solution], object] = lambda solution: None
    runs: list[Run] = field(default_factory=list)
    interrupted: bool = False
    _best: dict[int, Solution] = field(default_factory=dict)
    _wrong: dict[int, tuple[Solution, str]] = field(default_factory=dict)
    _repeated: dict[int, Solution] = field(default_factory=dict)
    _miscounts: list[Disagreement] = field(default_factory=list)

    @property
    def optimising(self) -> bool:
        return self.model.objective is not None and self.optimal is None

    def run(self, solver: Solver) -> None:
        index, session = len(self.runs), Session(solver.plain(), self.time_limit)
        found, asked = 0, self.model
        with failure_of(session) as failure:
            with session.running(), session.deadline.stopwatch.without_garbage_collection():
                asked = self.model if self.optimising else session.satisfaction_model(self.model, self.optimal)
                with closing(session.found(asked, self.names)) as solutions:
                    for solution in solutions:
                        found += 1
                        self._examine(index, asked, solution)
            if session.complete and not self.optimising and self.names is None and solver.defines("count"):
                self._recount(solver, asked, found, session)
        best = self._best.get(index)
        run = Run(count=None if self.optimising else found, **session.measured())
        self.runs.append(
            replace(
                run,
                solver=session.deadline.stats.solver or solver.label,
                objective=None if best is None else self.model.objective_in(best),
                error=failure.error,
                refused=failure.refused,
            )
        )
        self.interrupted = session.interrupted

    def _key(self, solution: Solution) -> tuple[int, ...]:
        return (solution if self.names is None else solution.project(self.names)).flat

    def _examine(self, index: int, asked: Model, solution: Solution) -> None:
        if reason := fault(asked, solution):
            self._wrong.setdefault(index, (solution, reason))
        elif self.model.objective is not None and self.optimal is not False:
            self._best[index] = solution
        key = self._key(solution)
        whole = key if self.names is None else solution.flat
        view = None if reason else self.view(solution)
        if not self.ledger.record(self.side, index, key, whole, not reason, view) and not self.optimising:
            self._repeated.setdefault(index, solution)

    def _recount(self, solver: Solver, asked: Model, listed: int, listing: Session) -> None:
        """Check the solver's own `count`, with its shortcuts on. This is not part of its time."""
        session, total = Session(solver, self.time_limit), 0
        with session.running():
            for part in session.ask(asked, lambda: parts(solver.count(asked, session.deadline))):
                total += part
        listing.complete, listing.interrupted = session.complete, session.interrupted
        if contradiction(Knowledge.counted(total) if session.complete else Knowledge(total), Knowledge.counted(listed)):
            self._miscounts.append(Disagreement(f"{solver.label} counts {total} solutions but lists {listed}"))

    def disagreements(self) -> Iterator[Disagreement]:
        for index, (solution, reason) in self._wrong.items():
            yield self._witness(f"{self.runs[index].solver} gave an assignment that {reason}", solution, reason)
        for index, solution in self._repeated.items():
            yield self._witness(f"{self.runs[index].solver} gave the same solution twice", solution)
        for index, run in enumerate(self.runs):
            if run.complete and self.optimising:
                yield from self._better_than(index)
            elif run.complete and (values := self.ledger.missed_by(self.side, index)) is not None:
                yield self._witness(f"{run.solver} missed a solution", self.model.solution(values))
        yield from self._miscounts

    def best(self) -> Solution | None:
        """The best solution that any solver found."""
        return min(self._best.values(), key=lambda solution: solution[self.model.cost], default=None)

    def _better_than(self, index: int) -> Iterator[Disagreement]:
        run, own, best, cost = self.runs[index], self._best.get(index), self.best(), self.model.cost
        claimed = Knowledge.optimum(None if own is None else own[cost])
        if best is not None and contradiction(claimed, Knowledge(1, best=best[cost])):
            value = self.model.objective_in(best)
            claim = "there is no solution" if run.objective is None else f"{run.objective} is optimal"
            finders = tuple(other.solver for other in self.runs if other.objective == value)
            yield Disagreement(f"{run.solver} says {claim}, but this reaches {value}", best, finders, (run.solver,))

    def _witness(self, message: str, solution: Solution, broken: str | None = None) -> Disagreement:
        finders = self.ledger.finders(self.side, self._key(solution))
        lacking = tuple(run.solver for i, run in enumerate(self.runs) if run.complete and i not in finders)
        return Disagreement(message, solution, tuple(self.runs[i].solver for i in finders), lacking, broken)
