"""Cubes: pieces of a model, each made by fixing a few variables or by narrowing their domains."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline

MAX_BRANCHES = 256
"""A variable with more values than this is not split value by value."""

ValueTuple = tuple[int, ...]
"""A solution, as one value for each variable."""
Prefix = tuple[Sequence[int], ...]
"""The values left to the first few variables: one each, except that the last may have a stretch of its domain."""
Exclusion = tuple[tuple[int, ...], tuple[int, ...]]
"""The indices of some variables, and values that none of them may take."""


class Cube(NamedTuple):
    """A piece of a model, in which some variables are fixed and some values are excluded."""

    pins: tuple[tuple[int, int], ...]
    """Pairs of a variable's index and its value."""
    weight: int = 1
    """How many cubes with the same count this one stands for, by symmetry."""
    excluded: tuple[Exclusion, ...] = ()

    def of(self, model: Model) -> Model:
        """The model with only the solutions of this cube."""
        x = model.variables
        return model.given(
            *(x[index] == value for index, value in self.pins),
            *(x[index] != value for indices, values in self.excluded for index in indices for value in values),
        )


def variables_of(model: Model, names: Sequence[str]) -> list[Variable]:
    """The variables of the named declarations, in the model's order."""
    wanted = set(names)
    return [x for x in model.variables if x.declaration.name in wanted]


def prefix_cubes(model: Model, names: Sequence[str], deadline: Deadline, wanted: int = 100) -> list[Cube]:
    """Fix the first of the named variables in every way, until there are `wanted` cubes or more."""
    prefixes: list[dict[Variable, int]] = [{}]
    fixed: set[Variable] = set()
    for variable in variables_of(model, names)[:64]:
        if len(prefixes) >= wanted or len(variable.domain) > MAX_BRANCHES:
            continue
        fixed.add(variable)
        decided = [c for c in model.constraints if variable in c.scope and fixed.issuperset(c.scope)]
        deadline.check()
        extended = ({**prefix, variable: value} for prefix in prefixes for value in variable.domain)
        prefixes = [prefix for prefix in extended if all(c.evaluate(prefix) for c in decided)]
    return [Cube(tuple((x.index, value) for x, value in prefix.items())) for prefix in prefixes]


def divide(
    search: Callable[[Prefix, list[ValueTuple]], Generator[ValueTuple, None, None]],
    branches: Sequence[tuple[int, Sequence[int]]],
    batch: int,
    ordered: bool = False,
) -> Iterator[ValueTuple]:
    """Enumerate with a solver that must remember each solution, and so slows down as they pile up.

    `search(prefix, known)` yields the solutions within `prefix` that are not in `known`. A prefix that gives more
    than `batch` is split on the next of the `branches` (a variable's index and its values), and each piece
    inherits only its own known solutions. With `ordered`, the output is lexicographic.
    """
    stack: list[tuple[Prefix, list[ValueTuple]]] = [((), [])]
    while stack:
        prefix, known = stack.pop()
        with closing(search(prefix, list(known))) as rows:
            for found, row in enumerate(rows, 1):
                known.append(row)
                if not ordered:
                    yield row
                if found >= batch:
                    break
            else:
                if ordered:
                    yield from sorted(known, key=lambda row: [row[index] for index, _ in branches])
                continue
        fixed = tuple(values for values in prefix if len(values) == 1)
        index, values = branches[len(fixed)]
        values = prefix[-1] if len(fixed) < len(prefix) else values
        step = 1 if len(values) <= MAX_BRANCHES else len(values) // 16
        for piece in reversed([values[start : start + step] for start in range(0, len(values), step)]):
            stack.append(((*fixed, piece), [row for row in known if piece[0] <= row[index] <= piece[-1]]))
