"""A user's own solver, with the defaults of the contract added, and stopped at the time limit."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.relay import Relay, unwind
from cp_queens.solvers.contract import Solver, parts
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.found import Found, SolverError, as_solution

BUILT_ON = {
    **dict.fromkeys(("solve", "sample", "count", "improve", "project"), ("solutions",)),
    **dict.fromkeys(("cubes", "count_cubes"), ("solutions", "count")),
    "count_over": ("solutions", "project"),
    "for_counting": ("solutions", "count", "project"),
    "incremental": ("solutions", "solve", "improve"),
}
"""For each method, those that its default calls. The faster version in one of our solvers may not call them."""


def _is_ours(kind: type) -> bool:
    return kind.__module__.startswith("cp_queens.")


def is_subclass_of_ours(solver: object) -> bool:
    """Whether the solver's class is one of our solvers, or inherits from one."""
    return any(_is_ours(kind) and "name" in vars(kind) for kind in type(solver).__mro__)


def overrides(solver: object, method: str) -> bool:
    """Whether a solver has this method from the user's code."""
    definer = next((kind for kind in type(solver).__mro__ if method in vars(kind)), None)
    return method in getattr(solver, "__dict__", ()) or (definer is not None and not _is_ours(definer))


class UserSolver(Solver):
    """Wraps any object that has `name` and `solutions`. It need not inherit from `Solver`.

    A subclass of one of our solvers behaves as its parent, except where that would pass over a method of its own.
    """

    def __init__(self, solver: Any) -> None:
        if not isinstance(getattr(solver, "name", None), str) or not hasattr(solver, "solutions"):
            raise InputError(f"{solver!r:.60} is not a solver: it needs `name` and `solutions(model, deadline)`")
        self.solver, self.name = solver, solver.name
        for capability in ("complete", "can_list", "releases_gil", "needs_tables"):
            setattr(self, capability, bool(getattr(solver, capability, getattr(Solver, capability))))
        if is_subclass_of_ours(solver):
            self.translation, self.delegates = solver.translation, solver.delegates

    def __getattr__(self, name: str) -> Any:
        """What only the parent has, such as `Sat.encode`. While it is unpickled, the wrapper has no solver yet."""
        if name.startswith("__") or not is_subclass_of_ours(solver := vars(self).get("solver")):
            raise AttributeError(name)
        return getattr(solver, name)

    def defines(self, method: str) -> bool:
        if overrides(self.solver, method):
            return True
        if any(overrides(self.solver, each) for each in BUILT_ON.get(method, ())) and is_subclass_of_ours(self.solver):
            return False
        is_default = getattr(type(self.solver), method, None) is getattr(Solver, method)
        return hasattr(self.solver, method) and not is_default

    def _method(self, name: str) -> Any:
        return getattr(self.solver if self.defines(name) else super(), name)

    @property
    def label(self) -> str:
        return self.solver.label if isinstance(self.solver, Solver) else self.name

    @property
    def options(self) -> Mapping[str, object]:
        return self.solver.options if is_subclass_of_ours(self.solver) else {}

    @property
    def threads(self) -> int:
        return self.solver.threads if isinstance(self.solver, Solver) else 1

    def for_counting(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> Solver:
        chosen = self._method("for_counting")(model, names, deadline)
        return self if chosen is self.solver else chosen

    def count_over(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterable[int]:
        is_inherited = is_subclass_of_ours(self.solver) and self.defines("count_over")
        solver: Solver = self.solver
        return solver.count_over(model, names, deadline) if is_inherited else super().count_over(model, names, deadline)

    def incremental(self, model: Model) -> Any:
        return self._method("incremental")(model)

    def admit(self, model: Model) -> None:
        self._method("admit")(model)

    def plain(self) -> Solver:
        return UserSolver(self.solver.plain()) if self.defines("plain") else self

    def with_seed(self, seed: int) -> Solver:
        return UserSolver(self.solver.with_seed(seed)) if self.defines("with_seed") else self

    def shortcuts(self, task: str, stats: Mapping[str, object]) -> list[str]:
        return self.solver.shortcuts(task, stats) if isinstance(self.solver, Solver) else []

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Found]:
        return _watched(lambda: self.solver.solutions(model, deadline), deadline, model)

    def solve(self, model: Model, deadline: Deadline) -> Found | None:
        return self._one(lambda: self._method("solve")(model, deadline), deadline)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Found | None:
        return self._one(lambda: self._method("sample")(model, seed, deadline), deadline)

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        return _watched(lambda: _whole_numbers(self._method("count")(model, deadline)), deadline)

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Found]:
        return _watched(lambda: self._method("improve")(model, deadline), deadline, model)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Found]:
        return _watched(lambda: self._method("project")(model, names, deadline), deadline, model)

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        return self._method("cubes")(model, deadline)  # type: ignore[no-any-return]

    def count_cubes(self, model: Model, cubes: Sequence[Cube], deadline: Deadline) -> Iterator[int | None]:
        if not self.defines("count_cubes"):
            return super().count_cubes(model, cubes, deadline)
        return _watched(lambda: self.solver.count_cubes(model, cubes, deadline), deadline)

    @staticmethod
    def _one(find: Callable[[], Found | None], deadline: Deadline) -> Found | None:
        return next(_watched(lambda: [found] if (found := find()) is not None else [], deadline), None)


def unwrapped(solver: Solver) -> Any:
    """The user's own object, if this is a wrapper."""
    return solver.solver if isinstance(solver, UserSolver) else solver


def _whole_numbers(count: int | Iterable[int]) -> Iterator[int]:
    for part in [count] if isinstance(count, str) else parts(count):
        if not isinstance(part, Integral) or isinstance(part, bool) or int(part) < 0:
            raise SolverError(f"gave {part!r:.40} as a count, which must be a whole number, 0 or more")
        yield int(part)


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

        yield from relay.run(work, deadline, unwind)
    deadline.check()  # a solver that returned because time was up has not finished
