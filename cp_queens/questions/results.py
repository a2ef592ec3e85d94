"""Answers. They are immutable, and say whether they are complete."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

from cp_queens.modelling.display import displayed, view
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.solution import Solution

Status = Literal["solved", "optimal", "unsatisfiable", "unknown"]
StopReason = Literal["target", "gap", "patience"]


class Stats(dict[str, Any]):
    """A dict that cannot be changed."""

    def _refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError("results cannot be changed")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[object, ...]:
        return Stats, (dict(self),)


@dataclass(frozen=True, kw_only=True)
class Measured:
    """What most results have."""

    solver: str
    """The solver's name, with its options."""
    complete: bool
    """Whether the answer is proved. It is false after a time limit or Ctrl-C."""
    translation_seconds: float = field(repr=False)
    """The time that it took to state the model in the solver's own form."""
    search_seconds: float = field(repr=False)
    """The time of the search."""
    stats: Mapping[str, Any] = field(repr=False)
    """The solver's own counters, by name."""

    @property
    def seconds(self) -> float:
        """Translation plus search, without imports, JIT compilation and checking."""
        return self.translation_seconds + self.search_seconds


@displayed
@dataclass(frozen=True, kw_only=True)
class SolveResult(Measured):
    """The result of `solve`. It is true if it holds a solution."""

    status: Status
    """`"solved"`, `"optimal"`, `"unsatisfiable"` or `"unknown"`. A "solved" objective is not proved best."""
    solution: Solution | None
    """The best solution that was found, or None."""
    objective: Any  # with a union, a type checker would refuse `result.objective + 1`
    """A number, or a tuple for ranked objectives. None without an objective or a solution."""
    bound: Any = None
    """No solution has a better objective than this. None if the solver proved no bound."""
    history: tuple[tuple[float, Objective], ...] = field(default=(), repr=False)
    """The solver's seconds and the objective, for each improvement."""
    found_by: str | None = field(default=None, repr=False)
    """The solver that found the solution. With the default solver, it is one of its members."""
    proved_by: str | None = field(default=None, repr=False)
    """The solver that proved the optimum, or that there is no solution."""
    within_gap: bool = field(default=False, repr=False)
    """Whether the objective is as near to the bound as `gap` asked for."""
    stopped_by: StopReason | None = field(default=None, repr=False)
    """The argument of `solve` that ended the search before a proof. None after a proof, or at the time limit."""
    broken: Mapping[str, int] = field(default_factory=Stats, repr=False)
    """The names of the soft constraints that the solution breaks, each with what that costs."""
    conflict: tuple[str, ...] = field(default=(), repr=False)
    """From `what_if`, with no solution: asked constraints and named groups that cannot hold together."""

    def __bool__(self) -> bool:
        """Whether the result holds a solution."""
        return self.solution is not None


@displayed
@dataclass(frozen=True, kw_only=True)
class CountResult(Measured):
    """The result of `count`. It is true if a solution was counted."""

    count: int
    """A lower bound, unless the result is complete."""

    def __bool__(self) -> bool:
        """Whether a solution was counted."""
        return self.count > 0


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, carrying what had been found by then as `result`."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result
        self.is_shown = False

    _render_traceback_ = view("show_interrupted")
    """IPython calls this in the place of its own display of an exception."""
