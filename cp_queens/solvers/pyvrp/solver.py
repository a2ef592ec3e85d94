"""The solver for tours and routes. Its libraries are slow to import, so that waits until routes are found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.specialist import Plan, Specialist
from cp_queens.structure.routing import Route, Routing, Tour, find_routing

FEWEST_FOR_KICKS = 5


@dataclass(frozen=True)
class PyVrp(Specialist[Routing]):
    """Local search for short tours and routes, by the PyVRP library. It cannot count, and proves nothing."""

    name = "pyvrp"
    or_opt: bool = field(default=True, metadata={"help": "search a single tour by our Or-opt, which is better at that"})

    def find(self, model: Model, deadline: Deadline) -> Routing:
        return find_routing(model, deadline.check)

    def shortcuts(self, task: str, stats: Mapping[str, object]) -> list[str]:
        return ["Or-opt in place of PyVRP"] if stats.get("engine") == "or-opt" else []

    def plans(self, structure: Routing, deadline: Deadline) -> Iterator[Plan | None]:
        search: Iterator[Sequence[Route] | None]
        if self.or_opt and isinstance(structure, Tour) and structure.size >= FEWEST_FOR_KICKS:
            with deadline.timing("loading"):
                from cp_queens.solvers.pyvrp.or_opt import better_tours
            deadline.stats.update(engine="or-opt", steps=0)
            search = better_tours(structure, self.seed, deadline, self.may_compile)
        else:
            with deadline.timing("loading"):
                from cp_queens.solvers.pyvrp.library import better_routes
            deadline.stats.update(engine="pyvrp", steps=0)
            search = better_routes(structure, self.seed, deadline)
        return (None if routes is None else structure.values(routes) for routes in search)
