"""Chooses between the two engines that count permutations: shift registers, and halves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cp_queens.modelling.errors import LimitError
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.compiled.permutation import Permutation
from cp_queens.solvers.cubes import Cube

if TYPE_CHECKING:
    from cp_queens.solvers.compiled.halves.run import Halves
    from cp_queens.solvers.compiled.shift import Shift

MIN_SIZE_FOR_HALVES = 15
"""Shift registers count a smaller permutation in milliseconds, so it is not worth asking which engine is faster."""


def orbits(permutation: Permutation, engine: str, symmetry: bool, deadline: Deadline) -> list[Cube]:
    """One cube of each orbit. Each engine has its own kind of cube, so this is where `auto` chooses."""
    with deadline.timing("translation"):
        symmetries = permutation.symmetries if symmetry else permutation.symmetries[:1]
        if engine == "halves" or (engine == "auto" and len(permutation.allowed) >= MIN_SIZE_FOR_HALVES):
            with deadline.timing("loading"):
                from cp_queens.solvers.compiled import lanes
                from cp_queens.solvers.compiled.halves import choice, plan

                width = lanes.widths()[0]
            if engine == "halves" and (reason := choice.refusal(permutation)):
                raise LimitError(f"engine=halves cannot count this model: {reason}. engine=shift can")
            if engine == "halves" or choice.is_faster(permutation, symmetries, width):
                symmetries = plan.usable(permutation, symmetries)
                deadline.stats.update(engine="halves", symmetry=len(symmetries))
                return plan.plan(permutation, symmetries)
        deadline.stats.update(engine="shift", symmetry=len(symmetries))
        return permutation.orbits(symmetries)


def engine_for(permutation: Permutation, cubes: Sequence[Cube], engine: str, deadline: Deadline) -> "Halves | Shift":
    """Halves can count only its own kind of cube, and a checkpoint may hold others. Shift registers count any."""
    if engine != "shift" and (cubes or engine == "halves") and all(_is_for_halves(permutation, cube) for cube in cubes):
        with deadline.timing("loading"):
            from cp_queens.solvers.compiled.halves.run import Halves
        return Halves(permutation, cubes, deadline)
    with deadline.timing("loading"):
        from cp_queens.solvers.compiled.shift import Shift
    return Shift(permutation, cubes, deadline)


def _is_for_halves(permutation: Permutation, cube: Cube) -> bool:
    middle, is_odd = divmod(len(permutation.allowed), 2)
    return bool(cube.excluded) and (not is_odd or middle in dict(cube.pins))
