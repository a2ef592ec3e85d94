from collections.abc import Iterable, Iterator, Sequence

from cp_queens.modelling.containers import unpaired
from cp_queens.modelling.expressions import Constraint, Expression, Sum, Terms, as_expressions, as_switch
from cp_queens.modelling.functions import Element, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.notation import call


class Circuit(Constraint):
    """Following the successors, counted from 0, makes one cycle through every node.

    With `optional`, a node that is its own successor is left out, and the others, if any, make one cycle.
    """

    examples = (
        *("Circuit([I, I])", "Circuit([I, I, I])", "Circuit([I, I, 0, I])", "Circuit([N])"),
        *("Circuit([I, I, I], optional=True)", "Circuit([I, I, I, I], optional=True)", "Circuit([N], optional=True)"),
    )

    def __init__(self, successors: Terms, *, optional: bool = False) -> None:
        super().__init__(as_expressions(unpaired(successors, "Circuit"), numbered=True))
        self.optional = as_switch(optional, "Circuit's optional")

    def holds(self, values: Sequence[int]) -> bool:
        unvisited = {node for node, successor in enumerate(values) if not (self.optional and successor == node)}
        node = first = min(unvisited, default=0)
        while node in unvisited:
            unvisited.remove(node)
            node = values[node]
        return not unvisited and node == first

    def decompose(self) -> Iterable[Constraint]:
        """The walk from node 0 is back there after n steps, and not before."""
        successors, n = self.operands, len(self.operands)
        require_small(self, n * sum(min(n, len(getattr(each, "domain", successors))) for each in successors))
        yield AllDifferent(successors)  # this is implied, and helps solvers to prune
        yield from ((each >= 0) & (each < n) for each in successors)
        if self.optional:
            yield from self._one_cycle() if n > 3 else ()
            return
        yield from (each != i for i, each in enumerate(successors) if n > 1)  # this is implied too
        if successors:
            node = successors[0]
            for _ in range(n - 1):
                yield node != 0
                node = Element(successors, node)
            yield node == 0

    def _one_cycle(self) -> Iterator[Constraint]:
        """The walk from the first node that is not left out needs a step for each such node to get back."""
        successors, last = self.operands, len(self.operands) - 1
        is_in = [each != i for i, each in enumerate(successors)]
        first = Min(last - (last - i) * flag for i, flag in enumerate(is_in))
        length = Sum(is_in)
        node: Expression = first
        for steps in range(1, last):
            node = Element(successors, node)
            yield (node != first) | (length <= steps)

    def constants(self) -> Sequence[object]:
        return ["optional"] if self.optional else []

    def __repr__(self) -> str:
        options = ["optional=True"] if self.optional else []
        return call(type(self).__name__, self.operands, *options)
