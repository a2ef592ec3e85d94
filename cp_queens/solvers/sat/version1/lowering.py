"""How encoding 1 lowers a model."""

from collections.abc import Iterable, Iterator

from cp_queens.flat.lowering import Lowered, Lowering
from cp_queens.modelling.expressions import AllOf, AnyOf, Constraint, Expression, kind_of
from cp_queens.modelling.globals.lex import LexLessEq


class Version1(Lowering):
    def conjuncts(self, constraint: Constraint) -> Iterator[Constraint]:
        """Only `&` is taken apart, repeats are kept, and nothing in a decomposition is native."""
        if self.is_native(constraint):
            terms = [self.term(term) for term in constraint.operands]
            yield from self._conditions(terms)
            yield constraint.with_terms([term.value for term in terms])  # type: ignore[misc]
        elif kind_of(constraint) is AllOf:
            for part in constraint.operands:
                yield from self.conjuncts(part)  # type: ignore[arg-type]
        else:
            stack = [self.term(constraint).value]
            while stack:
                if isinstance(core := stack.pop(), AllOf):
                    stack += reversed(core.operands)
                else:
                    yield core  # type: ignore[misc]

    def _conditions(self, terms: Iterable[Lowered]) -> tuple[Constraint, ...]:
        return tuple(dict.fromkeys(condition for term in terms for condition in term.conditions))

    def _decomposition(self, node: Expression) -> Expression | None:
        if not isinstance(node, LexLessEq) or type(node).decompose is not LexLessEq.decompose:
            return super()._decomposition(node)
        differences = [x != y for x, y in zip(node.a, node.b)]
        parts = [AnyOf([*differences[:i], x <= y]) for i, (x, y) in enumerate(zip(node.a, node.b))]
        return AllOf([*parts, AnyOf(differences) if len(node.a) > len(node.b) else AllOf([])])
