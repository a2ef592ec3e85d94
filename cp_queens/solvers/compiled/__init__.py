"""The tuned backtracker. Numba is slow to import, so that waits until a model is solved."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from cp_queens.flat import FlatModel
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.linear import linear
from cp_queens.modelling.model import Model
from cp_queens.solvers.backtrack import Backtrack
from cp_queens.solvers.compiled.permutation import MAX_SIZE, Permutation, as_permutation
from cp_queens.solvers.contract import Solver, Values, parts
from cp_queens.solvers.cubes import Cube, variables_of
from cp_queens.solvers.options import validate
from cp_queens.solvers.running.deadline import Deadline

if TYPE_CHECKING:
    from cp_queens.solvers.compiled.general import General
    from cp_queens.solvers.compiled.shift import Shift


@dataclass(frozen=True)
class Compiled(Solver):
    """The tuned backtracker, compiled with Numba."""

    name = "compiled"
    engine: Literal["auto", "general", "shift"] = field(
        default="auto", metadata={"help": "auto counts with shift registers where the model allows"}
    )
    order: Literal["smallest", "input"] = field(
        default="smallest", metadata={"help": "the next variable; input lists in lexicographic order"}
    )
    symmetry: bool = field(default=True, metadata={"help": "count one cube of each orbit (shift engine)"})

    releases_gil = True

    def __post_init__(self) -> None:
        validate(self)

    def plain(self) -> Solver:
        return replace(self, symmetry=False)

    def shortcuts(self, task: str, stats: Mapping[str, Any]) -> list[str]:
        # The reference is no shortcut, but without this note its time would be taken for this solver's.
        used = {"shift": ["shift engine"], "reference": ["fell back to backtrack"]}.get(stats.get("engine", ""), [])
        return [*used, f"symmetry ×{stats['symmetry']}"] if stats.get("symmetry", 1) > 1 else used

    def admit(self, model: Model) -> None:
        Backtrack().admit(model)

    # The general engine. A model that does not fit its bitsets goes to the reference.

    def _general(
        self, model: Model, deadline: Deadline, names: Sequence[str] | None = None, seed: int | None = None
    ) -> "General | None":
        with deadline.timing("loading"):
            from cp_queens.solvers.compiled.general import General
        shown = {x.index for x in (model.variables if names is None else variables_of(model, names))}
        try:
            with deadline.timing("translation"):
                flat = FlatModel(model, is_all_different, deadline.check)
                if seed is not None:
                    chance = random.Random(seed)
                    flat.domains = {x: chance.sample(values, len(values)) for x, values in flat.domains.items()}
                elif flat.cost is not None:  # try the promising end of each domain first
                    weights = linear(flat.cost).weights
                    flat.domains = {x: vs[:: -1 if weights.get(x, 0) < 0 else 1] for x, vs in flat.domains.items()}
            engine = General(flat, shown, self.order == "smallest", deadline) if flat.domains else None
        except LimitError:
            engine = None
        deadline.stats.update(engine="general" if engine else "reference", symmetry=1)
        return engine

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        engine = self._general(model, deadline, names)
        return engine.solutions(256) if engine else Backtrack().project(model, names, deadline)

    def solve(self, model: Model, deadline: Deadline) -> Values | None:
        engine = self._general(model, deadline)
        return next(engine.solutions(1) if engine else Backtrack().solutions(model, deadline), None)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Values | None:
        engine = self._general(model, deadline, seed=seed)
        return next(engine.solutions(1), None) if engine else Backtrack().sample(model, seed, deadline)

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        engine = self._general(model, deadline)
        return engine.solutions(1) if engine else Backtrack().improve(model, deadline)

    # Counting

    def permutation(self, model: Model, deadline: Deadline) -> Permutation | None:
        """The model as the shift engine takes it, if it does."""
        found = None
        if self.engine != "general" and len(model.variables) <= MAX_SIZE:
            with deadline.timing("translation"), suppress(LimitError):
                found = as_permutation(FlatModel(model, is_all_different, deadline.check))
        if found is None and self.engine == "shift":
            raise LimitError(
                f"engine=shift needs a permutation of 2 to {MAX_SIZE} values under AllDifferent(x[i] + k*i), "
                "with no other constraints but unary ones"
            )
        return found

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        permutation = self.permutation(model, deadline)
        return self._orbits(permutation, deadline) if permutation else super().cubes(model, deadline)

    def _orbits(self, permutation: Permutation, deadline: Deadline) -> list[Cube]:
        with deadline.timing("translation"):
            symmetries = permutation.symmetries if self.symmetry else permutation.symmetries[:1]
            deadline.stats.update(engine="shift", symmetry=len(symmetries))
            return permutation.orbits(symmetries)

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        if permutation := self.permutation(model, deadline):
            yield from _shift(permutation, self._orbits(permutation, deadline), deadline).total()
        elif engine := self._general(model, deadline):
            yield from engine.count(Cube(()))
        else:
            yield from parts(Backtrack().count(model, deadline))

    def count_cubes(self, model: Model, cubes: Sequence[Cube], deadline: Deadline) -> Iterator[int | None]:
        if permutation := self.permutation(model, deadline):
            yield from _shift(permutation, cubes, deadline).each()
        elif engine := self._general(model, deadline):
            for cube in cubes:
                yield from engine.count(cube)
                yield None
        else:
            yield from Backtrack().count_cubes(model, cubes, deadline)


def _shift(permutation: Permutation, cubes: Sequence[Cube], deadline: Deadline) -> "Shift":
    with deadline.timing("loading"):
        from cp_queens.solvers.compiled.shift import Shift
    return Shift(permutation, cubes, deadline)
