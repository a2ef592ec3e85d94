"""Solver configurations: `sat:amo=pairwise|ladder,engine=cadical195|glucose4` is four of them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from os import PathLike
from typing import TypeGuard

from cp_queens.harness.bench.fingerprint import solver_fingerprint
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.runtime.processes.workers import pack
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.registry import SOLVERS, SolverChoice, as_solver
from cp_queens.solvers.solver_files import load_solver

MAX_CONFIGURATIONS = 200


@dataclass(frozen=True)
class Configuration:
    label: str
    solver: Solver
    fingerprint: str

    @property
    def _chosen_seed(self) -> int | None:
        found = re.search(r"[:,]\w*seed=(\d+)(?![^, ])", self.label)
        return int(found[1]) if found else None

    @property
    def is_reseeded(self) -> bool:
        """Whether each repeat has another seed. A seed among the user's options holds for all repeats."""
        return self.solver.defines("with_seed") and self._chosen_seed is None

    def seed(self, repeat: int) -> int | None:
        return repeat if self.is_reseeded else self._chosen_seed

    def seeded(self, repeat: int) -> Solver:
        return self.solver.with_seed(repeat) if self.is_reseeded else self.solver

    def packed(self, repeat: int) -> bytes:
        """The solver of this repeat as a pickle, for the process that runs it."""
        return pack(self.seeded(repeat), self.label)


def configurations(solvers: Iterable[SolverChoice]) -> list[Configuration]:
    """A configuration for each distinct solver. Those that would share a label, such as two lambdas, are numbered."""
    distinct: dict[tuple[str, bytes], Solver] = {}
    for label, solver in (each for given in solvers for each in _expanded(given)):
        if solver.threads != 1:
            raise InputError(f"bench gives every solver one thread, but {label} asks for more")
        distinct.setdefault((label, pack(solver, label)), solver)
    if not distinct:
        raise InputError("bench needs at least one solver")
    seen, found = Counter[str](), []
    for (label, _), solver in distinct.items():
        seen[label] += 1
        numbered = label if seen[label] == 1 else f"{label} ({seen[label]})"
        found.append(Configuration(numbered, solver, solver_fingerprint(solver)))
    return found


def is_solver_file(given: object) -> TypeGuard[str | PathLike[str]]:
    """An option's value may end in .py too, as in `dimacs:command=./mine.py`."""
    if isinstance(given, str):
        return given.lower().endswith(".py") and given.partition(":")[0].strip() not in list(SOLVERS)
    return isinstance(given, PathLike)


def _expanded(given: SolverChoice) -> Iterator[tuple[str, Solver]]:
    """Options keep the spelling they were typed in, so that a default such as cadical195 shows in the label."""
    if is_solver_file(given):
        given = load_solver(given)
    if not isinstance(given, str):
        yield (solver := as_solver(given)).label, solver
        return
    name, _, tail = (part.strip() for part in given.partition(":"))
    listed = []
    for option in filter(str.strip, tail.split(",")):
        key, equals, values = (part.strip() for part in option.partition("="))
        listed.append([f"{key}{equals}{value.strip()}" for value in values.split("|")])
    if math.prod(map(len, listed)) > MAX_CONFIGURATIONS:
        raise LimitError(f"{given} names more than the limit of {MAX_CONFIGURATIONS} configurations")
    for options in product(*listed):
        label = f"{name}:{','.join(options)}" if options else name
        yield label, as_solver(label)
