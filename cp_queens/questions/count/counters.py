"""What can be counted besides solutions: projections, and classes of boards under symmetry."""

import sqlite3
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import fault
from cp_queens.modelling.squares import Position, Square, symmetries
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.compiled.solver import Compiled
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cubes import Cube, prefix_cubes
from cp_queens.solvers.found import as_solution


class CountedByListing(ABC):
    """A count that is made from a solver's list of solutions. It is split into cubes as a solver's count is."""

    releases_gil = False

    @abstractmethod
    def count(self, model: Model, deadline: Deadline) -> Iterator[int]: ...

    @abstractmethod
    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]: ...

    def count_cubes(self, model: Model, cubes: Sequence[Cube], deadline: Deadline) -> Iterator[int | None]:
        for cube in cubes:
            yield from self.count(cube.of(model), deadline)
            yield None


Countable = Solver | CountedByListing


@dataclass(frozen=True)
class Projections(CountedByListing):
    """Counts the distinct assignments to some declarations."""

    solver: Solver
    names: Sequence[str]

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        return iter(self.solver.count_over(model, self.names, deadline))

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        is_listed = not self.solver.defines("count_over") or self.solver.delegates
        return prefix_cubes(model, self.names, deadline) if is_listed else [Cube(())]


@dataclass(frozen=True)
class Classes(CountedByListing):
    """Counts the classes of boards, under rotation and reflection, that have a solution of `whole` in them."""

    solver: Solver
    whole: Model

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        found = self.solver.project(model, [name for name in model.declarations if name in model.board.names], deadline)
        positions = (model.board.position(as_solution(model, each)) for each in found)
        if self.whole.board.is_one_to_one(len(self.whole.variables)):
            # Count a board unless one of its smaller images is a solution too.
            for position in positions:
                deadline.check()
                yield not any(image.pieces < position.pieces and self._solves(image) for image in position.images())
            return
        with closing(sqlite3.connect("", check_same_thread=False)) as seen:
            seen.execute("CREATE TABLE classes (least PRIMARY KEY) WITHOUT ROWID")
            for position in positions:
                deadline.check()
                least = min(image.pieces for image in position.images())
                yield seen.execute("INSERT OR IGNORE INTO classes VALUES (?)", [repr(least)]).rowcount

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        can_split = model.board.is_one_to_one(len(model.variables))
        return prefix_cubes(model, list(model.declarations), deadline) if can_split else [Cube(())]

    def _solves(self, image: Position) -> bool:
        values = self.whole.board.all_values(image, len(self.whole.variables))
        return values is not None and fault(self.whole, self.whole.solution(values)) is None


def fixed_points(model: Model, deadline: Deadline) -> list[tuple[int, Model]] | None:
    """If the model has all eight symmetries: the other terms of Burnside's lemma, as weighted models.

    The number of classes is the mean, over the symmetries, of the number of solutions that each leaves as they are.
    """
    board = model.board
    if not (board.by_row and board.rows == board.columns and board.is_one_to_one(len(model.variables))):
        return None
    permutation = Compiled().permutation(model, deadline)
    if permutation is None or permutation.base != 0 or len(permutation.symmetries) != 8:
        return None
    _, mirror, _, half_turn, transpose, _, quarter_turn, _ = symmetries(board.rows, board.columns)
    # Each of the four left out fixes as many solutions as one of these does.
    return [
        (weight, _fixed_by(move, model))
        for weight, move in ((2, mirror), (1, half_turn), (2, transpose), (2, quarter_turn))
    ]


def _fixed_by(move: Callable[[int, int], Square], model: Model) -> Model:
    q, lines = model.variables, range(len(model.variables))
    forbidden: dict[tuple[int, ...], list[tuple[int, ...]]] = defaultdict(list)
    for row in lines:
        for column in lines:
            image_row, image_column = move(row, column)
            step = 1 if row <= image_row else -1
            forbidden[(row, image_row)[::step]] += [(column, other)[::step] for other in lines if other != image_column]
    return model.given(~Table([q[a], q[b]], rows) for (a, b), rows in forbidden.items())
