"""The solver for schedules. Numba is slow to import, so that waits until a schedule is found."""

from collections.abc import Iterator
from dataclasses import dataclass

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.specialist import Plan, Specialist
from cp_queens.structure.schedule import Schedule


@dataclass(frozen=True)
class Tabu(Specialist[Schedule]):
    """Local search for a schedule with a short makespan. It cannot count, and proves nothing."""

    name = "tabu"

    def find(self, model: Model, deadline: Deadline) -> Schedule:
        schedule = Schedule(model, deadline.check)
        if not schedule.has_makespan:
            raise LimitError("its objective is no makespan, such as the latest end of its tasks")
        return schedule

    def plans(self, structure: Schedule, deadline: Deadline) -> Iterator[Plan | None]:
        with deadline.timing("loading"):
            from cp_queens.solvers.tabu.search import Search
        return Search(structure, self.seed, deadline, self.may_compile).plans()
