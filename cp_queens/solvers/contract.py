"""What a solver is. It needs only `name` and `solutions`; every other method has a default built on that."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import Field, fields, is_dataclass
from itertools import islice
from typing import Any, Literal, Protocol, Self

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cubes import Cube, ValueTuple, prefix_cubes
from cp_queens.solvers.found import Found, as_solution
from cp_queens.solvers.incremental import Incremental


class GaveUp(Exception):
    """An incomplete solver stopped without an answer."""


class SolutionSet(Protocol):
    """All the solutions of a model, in a form that is far smaller than their list."""

    count: int
    batch: int
    """How many ranks to give to `solutions` at once."""

    def uses(self) -> Mapping[int, Mapping[int, int]]:
        """By the index of a variable, how many solutions give it each value."""

    def solutions(self, ranks: Sequence[int]) -> Sequence[ValueTuple]:
        """Each rank from 0 up to the count has its own solution."""


class Solver:
    """The base class of solvers. Only `improve` is given a model that has an objective."""

    name: str
    complete: bool = True
    """Whether the search misses nothing. Counts, and proofs of an optimum or of no solution, need that."""
    releases_gil: bool = False
    """Whether threads are enough to run the solver's cubes in parallel."""
    needs_tables: bool = False
    """Whether the solver must make a table of a constraint that has no decomposition."""
    translation: Literal["native", "clauses", "propagators", "statements", "layers"] | None = None
    """What a model becomes, if the solver can show that. Exports and proofs need clauses; traces need propagators."""
    can_list: bool = True
    """If not, the solver can only count, and `compare` compares counts."""
    delegates: bool = False
    """Whether the solver hands each run to one of the other solvers."""

    def solutions(self, model: Model, deadline: Deadline) -> Iterable[Found]:
        """Yield every solution once. Call `deadline.check()` now and then."""
        raise NotImplementedError(f"{type(self).__name__} must define solutions(model, deadline)")

    def solve(self, model: Model, deadline: Deadline) -> Found | None:
        """One solution, or None if there is none."""
        return next(iter(self.solutions(model, deadline)), None)

    def count(self, model: Model, deadline: Deadline) -> int | Iterable[int]:
        """The number of solutions. Yield it in parts, and a run that is cut short keeps those parts."""
        return (1 for _ in self.solutions(model, deadline))

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Found | None:
        """A random solution, the same for the same seed; or None."""
        found = [as_solution(model, each) for each in islice(self.solutions(model, deadline), 1000)]
        return random.Random(seed).choice(found) if found else None

    def improve(self, model: Model, deadline: Deadline) -> Iterable[Found]:
        """Yield ever better solutions. The last is optimal."""
        best, cost = None, model.cost
        for each in self.solutions(model.without_objective(), deadline):
            solution = as_solution(model, each)
            if best is None or solution[cost] is None or solution[cost] < best:
                best = solution[cost]
                yield solution

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterable[Found]:
        """Yield one whole solution for each distinct assignment to the named declarations."""
        seen = set()
        for each in self.solutions(model, deadline):
            solution = as_solution(model, each)
            if (key := solution.project(names)) not in seen:
                seen.add(key)
                yield solution

    def count_over(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterable[int]:
        """The number of distinct assignments to the named declarations, in parts."""
        return (1 for _ in self.project(model, names, deadline))

    def diagram(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> SolutionSet | None:
        """All solutions that differ on the names as one diagram, or None if this solver would rather list them."""
        return None

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        """Pieces of the model whose weighted counts add up to its count."""
        return prefix_cubes(model, list(model.declarations), deadline)

    def count_cubes(self, model: Model, cubes: Sequence[Cube], deadline: Deadline) -> Iterator[int | None]:
        """Count the cubes in order. The numbers that it yields add up to one cube's count, and None ends a cube.

        A count leaves out the cube's weight.
        """
        for cube in cubes:
            yield from parts(self.count(cube.of(model), deadline))
            yield None

    def admit(self, model: Model) -> None:
        """Raise `LimitError` if the model is too large or of the wrong kind. This must be quick."""

    def plain(self) -> "Solver":
        """This solver with one thread and no symmetry shortcuts, as a fair comparison needs."""
        return self

    def checked(self, tally: Counter[str]) -> "Solver":
        """This solver with its own slow checks turned on, as `verify` runs it. It counts them in `tally`."""
        return self

    def with_workers(self, workers: int) -> "Solver":
        """This solver on so many cores, for `solve` and `improve`."""
        if workers > 1:
            raise InputError(f"workers is for the default solver; {self.name} uses one core, unless its options say so")
        return self

    def with_seed(self, seed: int) -> "Solver":
        """This solver with a seed for the random choices of `improve`, if it makes any."""
        return self

    def for_counting(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> "Solver":
        """The one solver that counts all the pieces of this model. It may leave a whole count in `progress.count`."""
        return self

    def incremental(self, model: Model) -> Incremental:
        """A session for many questions about this model."""
        return Incremental(self, model)

    def shortcuts(self, task: str, stats: Mapping[str, Any]) -> list[str]:
        """The shortcuts that a run with these statistics used. The task is "solve" or "count"."""
        return []

    def defines(self, method: str) -> bool:
        """Whether the solver has its own version of a method, in place of the default."""
        return getattr(type(self), method) is not getattr(Solver, method)

    @property
    def waits_by_the_clock(self) -> bool:
        """Whether imports and compilation use up the time limit of `solve`. That would be unfair in a comparison."""
        return False

    @property
    def threads(self) -> int:
        """How many threads one run may use; 0 means one for each core."""
        return 1

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """The solver with the options that were typed after its name."""
        known: list[str] = [option.name for option in fields(cls) if option.repr] if is_dataclass(cls) else []
        if unknown := [key for key in options if key not in known]:
            raise InputError(f"{cls.name} has no option {unknown[0]!r}; its options are: {', '.join(known) or 'none'}")
        return cls(**options)

    @property
    def options(self) -> Mapping[str, Any]:
        """The options that differ from their defaults."""
        declared: Sequence[Field[object]] = fields(self) if is_dataclass(self) else ()
        chosen = {option.name: getattr(self, option.name) for option in declared}
        return {f.name: chosen[f.name] for f in declared if f.repr and f.name != "name" and chosen[f.name] != f.default}

    @property
    def label(self) -> str:
        """The name with its options, as one would type it."""
        options = ",".join(f"{key}={spell(value)}" for key, value in self.options.items())
        return f"{self.name}:{options}" if options else self.name


def spell(value: object) -> str:
    """An option's value as it is typed."""
    return str(value).lower() if isinstance(value, bool) else getattr(value, "__name__", str(value))


def parts(count: int | Iterable[int]) -> Iterable[int]:
    """What `Solver.count` returned, as parts to add up."""
    return count if isinstance(count, Iterable) else [count]


def count_in_parts(solver: Solver, model: Model, names: Sequence[str] | None, deadline: Deadline) -> Iterable[int]:
    """The count over the named declarations, or of whole solutions if there are no names."""
    return parts(solver.count(model, deadline)) if names is None else solver.count_over(model, names, deadline)
