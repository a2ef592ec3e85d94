"""The bounds of core expressions. A variable has its declared bounds, unless narrower ones were put in."""

from collections.abc import Callable

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Expression, Interval, Sum
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.intervals import interval
from cp_queens.modelling.notation import shorten


class Bounds(Fold[Interval]):
    """`bounds[node]` is an interval that holds every value of the node."""

    def __init__(self, rule: Callable[[Expression, list[Interval]], Interval] = interval) -> None:
        super().__init__(rule)
        self.magnitude: Fold[int] = Fold(self._magnitude)
        """For each node, a bound on the size of every number that is met while working it out."""

    def _magnitude(self, node: Expression, below: list[int]) -> int:
        own = max(map(abs, self[node]))
        if isinstance(node, Sum):
            steps = (abs(weight) * max(1, *map(abs, self[term])) for weight, term in zip(node.weights, node.operands))
            own = abs(node.constant) + sum(steps)
        return max([own, *below])

    def span(self, node: Expression) -> range:
        low, high = self[node]
        if high - low >= 2**62:
            raise LimitError(f"{shorten(str(node))} spans more than the limit of 2**62 values")
        return range(low, high + 1)
