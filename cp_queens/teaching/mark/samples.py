"""A trial where the reference has too many answers to list. The solver searches for one on which the models differ."""

from functools import cached_property

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, Constraint, Expression
from cp_queens.teaching.mark.helpers import TooManyCasesError, substitution, within, without_helpers
from cp_queens.teaching.mark.key import COST, MAX_ANSWERS, Answer, hull
from cp_queens.teaching.mark.trial import Trial


class SampleTrial(Trial):
    @cached_property
    def rules(self) -> list[Constraint]:
        return self.key.rules(self.cells)

    @cached_property
    def due(self) -> Expression:
        cost = self.key.cost
        if set(cost.scope) <= set(self.key.cells):
            return substitution(self.key.renaming(self.cells))[cost]  # type: ignore[no-any-return]
        return self.view.int_var(COST, hull([cost]))

    @cached_property
    def priced(self) -> list[Constraint]:
        key = self.key
        if set(key.cost.scope) <= set(key.cells):
            return self.rules
        reaches, beats = (key.rules(self.cells, each) for each in (key.cost == self.due, key.cost < self.due))
        return [*reaches, ~AllOf(beats)]

    @cached_property
    def lost(self) -> list[Answer]:
        found = super().lost or self._unreachable() or [each for each in self._unmatched if not self.allows(each)]
        return found or (self.against_a_rule() if self.key.optimising else [])

    @cached_property
    def mispriced(self) -> list[Answer]:
        return super().mispriced or [each for each in self._unmatched if self._costs_more(each)]

    def require_proof(self) -> None:
        if self._unmatched or not self._is_searchable:
            raise LimitError(
                "no verdict: no fault was found, but a model with these helper variables can be proved right only on a "
                f"problem with at most {MAX_ANSWERS:,} solutions; mark it on a smaller one"
            )

    def _costs_more(self, answer: Answer) -> bool:
        found = self.asker.one(self.view.given(self.pins(answer), self.priced, self.cost == self.due))
        return found is None and self.allows(answer)

    def _unreachable(self) -> list[Answer]:
        """An answer with a value that the submission's domains lack."""
        key = self.key
        inside = AllOf(within(cell, values) for cell, values in zip(key.cells, self.domains))
        outside = key.model.without_objective().given(~inside, ~self.excused(key.cells, key.cost))
        return [tuple(found[cell] for cell in key.cells)] if (found := self.asker.one(outside)) else []

    @cached_property
    def _unmatched(self) -> list[Answer]:
        """An answer that the submission may lack, or may give another cost."""
        wanted = [*self.links, *self.priced, ~self.excused(self.cells, self.due)]
        return self.answers(self.view.keeping([*wanted, ~AllOf(self._own_rules or self.direct_rules)]), 1)

    @cached_property
    def _own_rules(self) -> list[Constraint] | None:
        """The submission's constraints and cost without its helpers; None if these cannot be taken out."""
        rules = [*self.model.without_objective().constraints, self.cost == self.due]
        try:
            return without_helpers(rules, {*self.shown, *self.due.scope})
        except TooManyCasesError:
            return None

    @property
    def _is_searchable(self) -> bool:
        """Whether `_unmatched` covers every answer. For that, each cell needs its own variable or booleans."""
        scopes = [term.scope for term in self.terms]
        is_plain = all(len(scope) == 1 or all(x.domain == range(2) for x in scope) for scope in scopes)
        return is_plain and len(self.shown) == sum(map(len, scopes)) and self._own_rules is not None
