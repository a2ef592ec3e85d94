from collections.abc import Iterable, Sequence

from cp_queens.modelling.expressions import Constraint


class Defined(Constraint):
    """None of the terms is undefined. A model without its objective keeps this much of it."""

    def holds(self, values: Sequence[int]) -> bool:
        return True

    def decompose(self) -> Iterable[Constraint]:
        return ()
