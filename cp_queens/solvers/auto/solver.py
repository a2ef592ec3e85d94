"""The default solver. It turns each call into a question for the scheduler."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.statistics import Statistics
from cp_queens.solvers.auto.question import Question
from cp_queens.solvers.auto.scheduler import Scheduler
from cp_queens.solvers.auto.situation import Situation
from cp_queens.solvers.auto.table import MOST_SOLUTIONS_READ, STATES_PER_SOLUTION_READ, TABLE
from cp_queens.solvers.contract import GaveUp, SolutionSet, Solver
from cp_queens.solvers.found import Found
from cp_queens.solvers.incremental import Incremental
from cp_queens.solvers.limits import LayerLimitError
from cp_queens.solvers.options import validate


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

    def solve(self, model: Model, deadline: Deadline) -> Found | None:
        with closing(self.improve(model, deadline)) as found:
            return next(found, None)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Found | None:
        with closing(self._solutions(Question("sample", model, seed=seed), deadline)) as found:
            return next(found, None)

    def improve(self, model: Model, deadline: Deadline) -> Generator[Found, None, None]:
        return self._solutions(Question("solve", model), deadline)

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Found]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Found]:
        model = model.copy()
        model.phases = ()  # solvers follow `branch`, and then their order is neither lexicographic nor the same
        return self._solutions(Question("list", model, names), deadline)

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        return self.count_over(model, None, deadline)

    def count_over(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> Iterator[int]:
        """The parts add up to the highest count that any one member has reached."""
        total = 0
        with closing(self._scheduler(Question("count", model, names), deadline).answers()) as answers:
            for answer in answers:
                yield answer.score - total
                total = answer.score

    def for_counting(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> Solver:
        scheduler = self._scheduler(Question("count", model, names), deadline)
        solver = scheduler.fastest_solver()
        if scheduler.is_over:
            deadline.progress.count = scheduler.best.score if scheduler.best else 0
        else:
            deadline.stats = Statistics(solver=solver.label)
        return solver.for_counting(model, names, deadline)

    def diagram(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> SolutionSet | None:
        """Raises `LayerLimitError` if there seem to be too many solutions for a list, too."""
        from cp_queens.solvers.diagram.solver import Diagram

        solver, is_too_large = Diagram(states_per_solution=STATES_PER_SOLUTION_READ), False
        with suppress(LimitError, GaveUp):
            builder = solver.builder(model, names, deadline)
            try:
                found = builder.diagram()
                deadline.stats.solver = solver.label
                return found
            except LayerLimitError as error:
                reason, builder.memory.kept = str(error), 0
            is_too_large = builder.log_of_estimate > math.log(MOST_SOLUTIONS_READ)
        if is_too_large:
            raise LayerLimitError(reason)
        return None

    def incremental(self, model: Model) -> Incremental:
        from cp_queens.solvers.auto.incremental import AutoSession

        situation = Situation(model, Deadline())
        stage = next(stage for stage in TABLE["session"] if stage.when(situation))
        return AutoSession(self, model, [row.make_solver(situation) for row in stage.rows if row.when(situation)])

    def _scheduler(self, question: Question, deadline: Deadline) -> Scheduler:
        situation = Situation(question.model, deadline, self.workers, self.eager, self.has_one_thread)
        return Scheduler(question, situation, TABLE[question.task])

    def _solutions(self, question: Question, deadline: Deadline) -> Generator[Found, None, None]:
        with closing(self._scheduler(question, deadline).answers()) as answers:
            for answer in answers:
                yield answer.solution
