"""A user's own solver, with the defaults of the contract added, and stopped at the time limit."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.solvers.contract import Solver, as_solution, parts
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.running.relay import Closed, Relay
from cp_queens.solvers.running.watchdog import raise_in


class UserSolver(Solver):
    """Wraps any object that has `name` and `solutions`. It need not inherit from `Solver`."""

    def __init__(self, solver: Any) -> None:
        if not isinstance(getattr(solver, "name", None), str) or not hasattr(solver, "solutions"):
            raise InputError(f"{solver!r:.60} is not a solver: it needs `name` and `solutions(model, deadline)`")
        self.solver, self.name = solver, solver.name
        for capability in ("complete", "releases_gil", "needs_tables"):
            setattr(self, capability, bool(getattr(solver, capability, getattr(Solver, capability))))

    def defines(self, method: str) -> bool:
        inherited = getattr(type(self.solver), method, None) is getattr(Solver, method)
        return hasattr(self.solver, method) and not inherited

    def _method(self, name: str) -> Any:
        return getattr(self.solver if self.defines(name) else super(), name)

    @property
    def label(self) -> str:
        return self.solver.label if isinstance(self.solver, Solver) else self.name

    def admit(self, model: Model) -> None:
        self._method("admit")(model)

    def plain(self) -> Solver:
        return UserSolver(self.solver.plain()) if self.defines("plain") else self

    def with_seed(self, seed: int) -> Solver:
        return UserSolver(self.solver.with_seed(seed)) if self.defines("with_seed") else self

    def shortcuts(self, task: str, stats: Mapping[str, Any]) -> list[str]:
        return self.solver.shortcuts(task, stats) if isinstance(self.solver, Solver) else []

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Any]:
        return _watched(lambda: self.solver.solutions(model, deadline), deadline, model)

    def solve(self, model: Model, deadline: Deadline) -> Any:
        return self._one(lambda: self._method("solve")(model, deadline), deadline)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Any:
        return self._one(lambda: self._method("sample")(model, seed, deadline), deadline)

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        return _watched(lambda: parts(self._method("count")(model, deadline)), deadline)

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Any]:
        return _watched(lambda: self._method("improve")(model, deadline), deadline, model)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Any]:
        return _watched(lambda: self._method("project")(model, names, deadline), deadline, model)

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        return self._method("cubes")(model, deadline)  # type: ignore[no-any-return]

    @staticmethod
    def _one(find: Callable[[], Any], deadline: Deadline) -> Any:
        return next(_watched(lambda: [found] if (found := find()) is not None else [], deadline), None)


def _watched(start: Callable[[], Iterable[Any]], deadline: Deadline, model: Model | None = None) -> Iterator[Any]:
    """Under a time limit the solver runs in a thread, because it may never look at the deadline.

    With a `model`, what it yields are solutions of that model.
    """
    if not deadline.is_limited:
        yield from start()
    else:
        relay = Relay(optimising=model is not None and model.objective is not None)

        def work() -> None:
            for item in start():
                # Many solvers yield the same list or dict again and again, and go on changing it.
                relay.emit(item if model is None else as_solution(model, item))
                relay.check()

        yield from relay.run(work, deadline, lambda thread: raise_in(thread.ident or 0, Closed))
    deadline.check()  # a solver that returned because time was up has not finished
