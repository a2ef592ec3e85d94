from collections.abc import Iterable, Sequence
from typing import Any

from cp_queens.modelling.expressions import Constraint, as_expressions
from cp_queens.modelling.functions import Element
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.size import require_small


class Circuit(Constraint):
    """Following the successors, counted from 0, makes one cycle through every node."""

    examples = ("Circuit([I, I])", "Circuit([I, I, I])", "Circuit([I, I, 0, I])", "Circuit([N])")

    def __init__(self, successors: Iterable[Any]) -> None:
        super().__init__(as_expressions(successors, ordered=True))

    def holds(self, values: Sequence[int]) -> bool:
        unvisited, node = set(range(len(values))), 0
        while node in unvisited:
            unvisited.remove(node)
            node = values[node]
        return not unvisited and node == 0

    def decompose(self) -> Iterable[Constraint]:
        """The walk from node 0 is back there after n steps, and not before."""
        successors, n = self.operands, len(self.operands)
        require_small(self, n * sum(min(n, len(getattr(each, "domain", successors))) for each in successors))
        yield AllDifferent(successors)  # this is implied, and helps solvers to prune
        yield from ((each >= 0) & (each < n) for each in successors)
        yield from (each != i for i, each in enumerate(successors) if n > 1)  # this is implied too
        if successors:
            node = successors[0]
            for _ in range(n - 1):
                yield node != 0
                node = Element(successors, node)
            yield node == 0
