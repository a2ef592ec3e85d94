"""A stand-in for a `Predicate`, or for a constraint of a student's own class. The code runs in the other process."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import Any, NoReturn, Protocol

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.expressions import Constraint, Expression, Variable
from cp_queens.modelling.graph import Fold
from cp_queens.teaching.mark.key import hull
from cp_queens.teaching.mark.messages import Values, from_values
from cp_queens.teaching.mark.truths import Truths


class Source(Protocol):
    def ask(self, kind: Any, *question: object) -> Any: ...

    def decomposition(self, number: int) -> Expression | None: ...


class OwnCode(Constraint):
    """A question takes much longer than a call of a simple function, so one question covers many rows of values."""

    def __init__(self, terms: Sequence[Expression], source: Source, number: int) -> None:
        super().__init__(terms)
        self._source, self._number = source, number
        self._original = self
        """Marking makes copies in which other terms take the place of variables."""

    def holds(self, values: Sequence[int]) -> bool:
        truths = self._original._truths
        truths.note(row := tuple(values))
        if (truth := truths.get(row)) is None:
            ahead = truths.likely_next()
            truth, others = self._source.ask(tuple[bool, str], "holds", self._number, list(map(int, row)), ahead)
            truths.add(row, truth)
            for near, other in zip(product(*ahead), others if ahead else ""):
                if other != "?":
                    truths.add(near, other == "1")
        return bool(truth)

    @cached_property
    def _truths(self) -> Truths:
        return Truths([term.domain if isinstance(term, Variable) else hull([term])[: 2**62] for term in self.operands])

    @cached_property
    def _decomposition(self) -> Expression | None:
        return self._source.decomposition(self._number)

    def decompose(self) -> Expression | None:
        if (whole := self._original._decomposition) is None or self is self._original:
            return whole
        renamed = Fold[Expression](lambda node, terms: node.with_terms(terms))
        pairs = list(zip(self._original.operands, self.operands))
        while pairs:  # a copy has the same nodes as the original, down to the variables that were replaced
            old, new = pairs.pop()
            if old not in renamed:
                renamed[old] = new
                pairs += zip(old.operands, new.operands)
        return renamed[whole]

    def __repr__(self) -> str:
        return str(self._source.ask(str, "text", self._number))

    def __copy__(self) -> "OwnCode":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> NoReturn:
        raise TypeError("the code of a submission runs only in its own process")


class OwnPropagator(OwnCode):
    def propagate(self, domains: Sequence[Domain]) -> None:
        left = self._source.ask(list[Values], "propagate", self._number, [each.values for each in domains])
        if left is None:
            raise Failure
        for domain, values in zip(domains, left):
            domain.keep(from_values(values))
