"""A trial where the reference has too many answers to list. The solver searches for one on which the models differ."""

from functools import cached_property

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, AnyOf, Constraint, Expression
from cp_queens.questions.mark.key import MAX_ANSWERS, Answer
from cp_queens.questions.mark.trial import Trial


class SampleTrial(Trial):
    @cached_property
    def extra(self) -> list[Answer]:
        counts = self._within_horizon()
        if self.key.optimising:
            counts |= self.cost <= self._best
        return self._answers(self.view.given(counts, ~AllOf(self._rules())), 1)

    @cached_property
    def lost(self) -> list[Answer]:
        return [each for each in self.key.costs if each not in self.kept] or self._unreachable() or self._rejected()

    @cached_property
    def mispriced(self) -> list[Answer]:
        if not self.key.optimising:
            return []
        due = self._rewritten[self.key.model.cost]
        differs = self.cost < due if self._has_helpers else self.cost != due
        return self._answers(self.view.given(self._rules(), differs), 1)

    def require_proof(self) -> None:
        if self._has_helpers:
            raise LimitError(
                f"no fault was found, but a model with helper variables can be proved right only on a problem with at "
                f"most {MAX_ANSWERS:,} {'best ' * self.key.optimising}solutions; mark it on a smaller one"
            )

    @property
    def _best(self) -> int:
        return min(self.key.costs.values())

    @cached_property
    def _has_helpers(self) -> bool:
        """False if each cell has its own variable or booleans, and the constraints mention no others."""
        scopes = [term.scope for term in self.reading.terms.values()]
        shown = {x for scope in scopes for x in scope}
        is_plain = all(len(scope) == 1 or all(len(x.domain) == 2 for x in scope) for scope in scopes)
        used = {x for each in self.model.without_objective().constraints for x in each.scope}
        return not (is_plain and len(shown) == sum(map(len, scopes)) and used <= shown)

    def _wanted(self, cost: Expression | None) -> list[Constraint]:
        return [cost == self._best] if cost is not None else []

    def _unreachable(self) -> list[Answer]:
        """An answer with a value that the submission's domains lack."""
        outside = [
            ~cell.isin(sorted({term.evaluate({term.scope[0]: v}) or 0 for v in term.scope[0].domain}))
            for cell, term in self.reading.terms.items()
            if len(term.scope) == 1
        ]
        reference = self.key.model
        found = self.asker.one(reference.without_objective().given(AnyOf(outside), self._wanted(reference.cost)))
        return [] if found is None else [tuple(found[cell] for cell in self.key.cells)]

    def _rejected(self) -> list[Answer]:
        """An answer that breaks a constraint of the submission. Its helpers could take other values, so none count."""
        shown = {x for term in self.reading.terms.values() for x in term.scope}
        own = [each for each in self.model.without_objective().constraints if shown.issuperset(each.scope)]
        links = self.view.constraints[-len(self.cells) :]
        cost = self._rewritten[self.key.model.cost] if self.key.optimising else None
        return self._answers(self.view.keeping([*links, *self._rules(), *self._wanted(cost), ~AllOf(own)]), 1)
