"""The tuned backtracker. Numba is slow to import, so that waits until a model is solved."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from cp_queens.flat.model import FlatModel
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Comparison, kind_of
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.backtrack.solver import Backtrack
from cp_queens.solvers.compiled import counting, limits
from cp_queens.solvers.compiled.permutation import MAX_SIZE, Permutation, as_permutation
from cp_queens.solvers.compiled.strategy import Strategy
from cp_queens.solvers.contract import Solver, parts
from cp_queens.solvers.cubes import Cube, variables_of
from cp_queens.solvers.found import Values
from cp_queens.solvers.limits import value_count
from cp_queens.solvers.options import SIMPLIFY, validate

if TYPE_CHECKING:
    from cp_queens.solvers.compiled.general import General


@dataclass(frozen=True)
class Compiled(Solver):
    """The tuned backtracker, compiled with Numba."""

    name = "compiled"
    engine: Literal["auto", "general", "shift", "halves"] = field(
        default="auto", metadata={"help": "auto counts a permutation with shift or halves, whichever is faster"}
    )
    order: Literal["auto", "input", "smallest", "lowest", "dom_wdeg"] = field(
        default="auto", metadata={"help": "the next variable; auto follows the model's branch, or else is smallest"}
    )
    symmetry: bool = field(default=True, metadata={"help": "count one cube of each orbit (shift and halves)"})
    values: Literal["auto", "input", "descending", "split"] = field(
        default="auto", metadata={"help": "the order of the values; auto follows the model's branch"}
    )
    restarts: bool = field(default=True, metadata={"help": "to solve, also search by dom_wdeg with restarts"})
    pairs: bool = field(default=True, metadata={"help": "forward checking for small models of binary constraints"})
    simplify: bool = field(default=True, metadata=SIMPLIFY)

    releases_gil = True

    def __post_init__(self) -> None:
        validate(self)

    def plain(self) -> Solver:
        return replace(self, symmetry=False)

    def shortcuts(self, task: str, stats: Mapping[str, Any]) -> list[str]:
        # The reference is no shortcut, but without this note its time would be taken for this solver's.
        notes = {"shift": ["shift engine"], "halves": ["halves engine"], "reference": ["fell back to backtrack"]}
        used = notes.get(stats.get("engine", ""), [])
        used += ["pairs engine"] if stats.get("pairs") else []
        return [*used, f"symmetry ×{stats['symmetry']}"] if stats.get("symmetry", 1) > 1 else used

    def admit(self, model: Model) -> None:
        limits.admit(model)

    def _general(
        self, model: Model, deadline: Deadline, names: Sequence[str] | None = None, seed: int | None = None
    ) -> "General | None":
        """The general engine; or None for a model that does not fit it, which then goes to the reference."""
        with deadline.timing("loading"):
            from cp_queens.solvers.compiled.general import General
        shown = model.variables if names is None else variables_of(model, names)
        try:
            engine = General(
                model,
                shown,
                Strategy(self.order, self.values, self.restarts, self.pairs, seed),
                self.simplify,
                deadline,
            )
        except LimitError as reason:
            if value_count(model) > limits.MAX_VALUES:
                raise
            engine, deadline.stats["fell_back_because"] = None, str(reason)
        deadline.stats.update(engine="general" if engine else "reference", symmetry=1)
        return engine

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        engine = self._general(model, deadline, names)
        return engine.solutions() if engine else Backtrack().project(model, names, deadline)

    def solve(self, model: Model, deadline: Deadline) -> Any:
        engine = self._general(model, deadline)
        return next(engine.improving(), None) if engine else Backtrack().solve(model, deadline)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Values | None:
        engine = self._general(model, deadline, seed=seed)
        return next(engine.improving(), None) if engine else Backtrack().sample(model, seed, deadline)

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        engine = self._general(model, deadline)
        return engine.improving() if engine else Backtrack().improve(model, deadline)

    # Counting

    def permutation(self, model: Model, deadline: Deadline) -> Permutation | None:
        """The model as the shift and halves engines take it, if they do. They need each variable, even a fixed one."""
        found = None
        only_comparisons = all(kind_of(c) is Comparison for c in model.constraints)
        if self.engine != "general" and len(model.variables) <= MAX_SIZE and not only_comparisons:
            with deadline.timing("translation"), suppress(LimitError):
                found = as_permutation(FlatModel(model, is_all_different, deadline.check, simplify=False))
        if found is None and self.engine in ("shift", "halves"):
            most = limits.MAX_HALVES_SIZE if self.engine == "halves" else MAX_SIZE
            raise LimitError(
                f"engine={self.engine} needs a permutation of 2 to {most} values under AllDifferent(x[i] + k*i), "
                "with no other constraints but unary ones"
            )
        return found

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        if permutation := self.permutation(model, deadline):
            return counting.orbits(permutation, self.engine, self.symmetry, deadline)
        return super().cubes(model, deadline)

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        if permutation := self.permutation(model, deadline):
            cubes = counting.orbits(permutation, self.engine, self.symmetry, deadline)
            yield from counting.engine_for(permutation, cubes, self.engine, deadline).total()
        elif engine := self._general(model, deadline):
            yield from (part or 0 for part in engine.counts([Cube(())]))
        else:
            yield from parts(Backtrack().count(model, deadline))

    def count_cubes(self, model: Model, cubes: Sequence[Cube], deadline: Deadline) -> Iterator[int | None]:
        if permutation := self.permutation(model, deadline):
            yield from counting.engine_for(permutation, cubes, self.engine, deadline).each()
        elif any(cube.excluded for cube in cubes):  # the general engine can only pin variables after its translation
            yield from super().count_cubes(model, cubes, deadline)
        elif engine := self._general(model, deadline):
            yield from engine.counts(cubes)
        else:
            yield from Backtrack().count_cubes(model, cubes, deadline)
