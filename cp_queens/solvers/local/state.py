"""A value for every variable, and the conflicts that follow. After a move, only what depends on it is evaluated."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from heapq import heappop, heappush

from cp_queens.modelling.expressions import Constant, Constraint, Expression, Variable
from cp_queens.modelling.graph import bottom_up
from cp_queens.solvers.local.violation import blamed, distance

Move = Mapping[Variable, int]
"""New values for a few variables."""


@dataclass(eq=False, slots=True)
class Cell:
    """One node of an expression, with its present value."""

    node: Expression
    rank: int
    """A cell has a higher rank than its terms."""
    terms: list["Cell"] = field(default_factory=list)
    inputs: list[int | None] = field(default_factory=list)
    """The values of the terms."""
    readers: list[tuple["Cell", int]] = field(default_factory=list)
    """The cells that have this one as a term, each with its place there."""
    value: int | None = None
    distance: int = 1
    weight: int = 0
    """Only the constraints that must hold have a weight."""

    def evaluate(self) -> tuple[int | None, int]:
        value = self.node.value_given(self.inputs.copy())  # a user's `holds` may change its list
        if not isinstance(self.node, Constraint):
            return value, 1
        return value, distance(self.node, bool(value), self.inputs, (term.distance for term in self.terms))


Change = tuple[Cell, int | None, int]
"""A cell, with the value and the distance that it had before."""


class Assignment:
    def __init__(self, values: Move, constraints: Iterable[Constraint], check: Callable[[], object]) -> None:
        self.cells: dict[Expression, Cell] = {x: Cell(x, i, value=v) for i, (x, v) in enumerate(values.items())}
        self.violated: dict[Cell, None] = {}
        """A set that keeps its order, so that a run repeats exactly."""
        self.conflicts = 0
        """The sum, over the violated constraints, of weight times degree."""
        for constraint in constraints:
            for node in () if constraint in self.cells else bottom_up(constraint, self.cells.__contains__):
                check()
                self._add(node)
            self.add_weight(self.cells[constraint], 1)

    def _add(self, node: Expression) -> None:
        terms = [self.cells[term] for term in node.operands]
        cell = self.cells[node] = Cell(node, len(self.cells), terms, [term.value for term in terms])
        for place, term in enumerate(terms):
            term.readers.append((cell, place))
        cell.value, cell.distance = (node.value, 1) if isinstance(node, Constant) else cell.evaluate()

    def __getitem__(self, node: Expression) -> int:
        """The present value of a variable, or of a term that is defined."""
        return self.cells[node].value  # type: ignore[return-value]

    def add_weight(self, constraint: Cell, amount: int) -> None:
        constraint.weight += amount
        if not constraint.value:
            self.violated[constraint] = None
            self.conflicts += amount * constraint.distance

    def make(self, move: Move) -> list[Change]:
        """Give the variables their new values, and evaluate the cells above them, from the lowest rank up."""
        changes: list[Change] = []
        waiting = {self.cells[x].rank: self.cells[x] for x in move}
        ranks = sorted(waiting)
        while ranks:
            cell = waiting[heappop(ranks)]
            value, distance = cell.evaluate() if cell.terms else (move[cell.node], 1)  # type: ignore[index]
            if value != cell.value or distance != cell.distance:
                changes.append((cell, cell.value, cell.distance))
                self._set(cell, value, distance)
                for reader, _ in cell.readers:
                    if reader.rank not in waiting:
                        waiting[reader.rank] = reader
                        heappush(ranks, reader.rank)
        return changes

    def undo(self, changes: list[Change]) -> None:
        for change in changes:
            self._set(*change)

    def _set(self, cell: Cell, value: int | None, distance: int) -> None:
        if cell.weight:
            self.conflicts += cell.weight * ((0 if value else distance) - (0 if cell.value else cell.distance))
            if value:
                self.violated.pop(cell, None)
            else:
                self.violated[cell] = None
        cell.value, cell.distance = value, distance
        for reader, place in cell.readers:
            reader.inputs[place] = value

    def culprits(self, constraint: Cell) -> list[Variable]:
        """The variables that are to blame for a violated constraint."""
        cells, seen = [constraint], {constraint}
        for cell in cells:
            for place in blamed(cell.node, cell.value, cell.inputs) if cell.terms else ():
                if (term := cell.terms[place]) not in seen:
                    seen.add(term)
                    cells.append(term)
        return [cell.node for cell in cells if isinstance(cell.node, Variable)]
