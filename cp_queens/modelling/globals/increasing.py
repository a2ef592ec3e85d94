from collections.abc import Iterable, Sequence
from itertools import pairwise

from cp_queens.modelling.containers import unpaired
from cp_queens.modelling.errors import OperandError
from cp_queens.modelling.expressions import Constraint, Terms, alike, leaves
from cp_queens.modelling.notation import call


class Increasing(Constraint):
    """No term is less than the one before it. With `strict`, each is greater."""

    examples = ("Increasing([N, T, N])", "Increasing([N, N, T], strict=True)")

    def __init__(self, terms: Terms, strict: bool = False) -> None:
        super().__init__(alike(leaves(unpaired(terms, "Increasing"), ordered=True)))
        if not isinstance(strict, bool):
            raise OperandError(f"Increasing takes one list of terms, and then strict=True or False, not {strict!r:.40}")
        self.strict = strict

    def holds(self, values: Sequence[int]) -> bool:
        return list(values) == sorted(set(values) if self.strict else values)

    def decompose(self) -> Iterable[Constraint]:
        return (a < b if self.strict else a <= b for a, b in pairwise(self.operands))

    def constants(self) -> Sequence[object]:
        return [self.strict]

    def __repr__(self) -> str:
        options = ["strict=True"] if self.strict else []
        return call("Increasing", self.operands, *options)
