"""One reading of a submission against the key: the answers that it loses, adds, or gives a wrong objective."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from cp_queens.modelling.expressions import AllOf, Constraint, Expression, Sum, Variable
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.model import Model
from cp_queens.questions.mark.asking import Asker
from cp_queens.questions.mark.key import ANSWER, COST, Answer, Key, hull, with_variables
from cp_queens.questions.mark.readings import Reading
from cp_queens.questions.mark.symmetry import in_order

MAX_EXTRA = 30
"""How many added answers are counted, to tell which of several wrong readings is the closest."""


class Trial:
    def __init__(self, key: Key, model: Model, reading: Reading, asker: Asker) -> None:
        self.key, self.model, self.reading, self.asker = key, model, reading, asker
        terms = [reading.terms[cell] for cell in key.cells]
        plain = in_order(model.without_objective(), () if key.optimising else reading.squares, asker)
        self.view, self.cells = with_variables(plain, ANSWER, terms)

    def pins(self, answer: Answer) -> list[Constraint]:
        return [cell == value for cell, value in zip(self.cells, answer)]

    def _answers(self, model: Model, limit: int | None = None) -> list[Answer]:
        return [solution.part(ANSWER) for solution in self.asker.listed(model, [ANSWER], limit)]

    @property
    def is_exact(self) -> bool:
        return not (self.extra or self.lost or self.mispriced)

    @property
    def may_be_exact(self) -> bool:
        """A quick test: whether the domains hold the best answer."""
        return all(value in cell.domain for cell, value in zip(self.cells, next(iter(self.key.costs), ())))

    @property
    def distance(self) -> tuple[int, bool, int]:
        return self.reading.misfits, not self.kept, len(self.lost) + len(self.extra)

    @cached_property
    def _first_answers(self) -> list[Answer]:
        return self._answers(self.view, len(self.key.costs) + MAX_EXTRA)

    @cached_property
    def kept(self) -> set[Answer]:
        """The key's answers that the submission has."""
        if (
            not (self.key.optimising or self.key.is_sample)
            and len(self._first_answers) < len(self.key.costs) + MAX_EXTRA
        ):
            return self.key.costs.keys() & self._first_answers
        return set(self._answers(self.view.given(Table(self.cells, list(self.key.costs)))))

    @cached_property
    def lost(self) -> list[Answer]:
        return [answer for answer in self.key.costs if answer not in self.kept and not self._is_cut_off(answer)]

    @cached_property
    def extra(self) -> list[Answer]:
        """Some answers of the submission that the reference forbids."""
        if not self.key.optimising:
            return sorted(set(self._first_answers) - self.key.costs.keys())[:MAX_EXTRA]
        if self._unlisted and self.asker.one(self.key.model.given(self.key_pins(self._unlisted[0]))) is None:
            return self._unlisted
        return self._answers(self.view.given(self._within_horizon(), ~AllOf(self._rules())), 1)

    def require_proof(self) -> None:
        """Raise an error if finding no fault does not prove the submission right."""

    def key_pins(self, answer: Answer) -> list[Constraint]:
        return [cell == value for cell, value in zip(self.key.cells, answer)]

    # With an objective. A horizon, or another bound that only worse solutions pass, is the student's own choice.

    @cached_property
    def cost(self) -> Expression:
        """The submission's objective as a number to minimise. Counting from 1 may add 1 to it."""
        cost, step = Sum([self.model.cost]), self.reading.shift * (-1 if self.key.model.maximizing else 1)
        best = self.asker.one(self.model) if step else None
        return cost - step if best is not None and best[cost] - step == min(self.key.costs.values()) else cost

    @cached_property
    def _unlisted(self) -> list[Answer]:
        """Answers that the key lacks, although the submission's objective is within the key's range."""
        costs = self.key.costs.values()
        counts = (self.cost <= min(costs)) | ((self.cost <= max(costs)) & self._within_horizon())
        return sorted(self._answers(self.view.given(~Table(self.cells, list(self.key.costs)), counts), MAX_EXTRA))

    def _within_horizon(self) -> Constraint:
        spans = (hull([cell]) for cell in self.key.cells)
        return AllOf(cell <= span[-1] for cell, span in zip(self.cells, spans) if self._has_horizon(span))

    def _has_horizon(self, span: Sequence[int]) -> bool:
        return self.key.optimising and len(span) > 2 and not self.key.parts[0].is_board

    def _is_cut_off(self, answer: Answer) -> bool:
        best, worst_kept = self._cost_range
        beyond = (value > cell.domain[-1] and self._has_horizon(cell.domain) for cell, value in zip(self.cells, answer))
        return self.key.costs[answer] > best and (self.key.costs[answer] > worst_kept or any(beyond))

    @cached_property
    def _cost_range(self) -> tuple[int, int]:
        best = min(self.key.costs.values())
        return best, max((self.key.costs[answer] for answer in self.kept), default=best)

    def _rules(self) -> list[Any]:
        """The reference's domains, and its constraints that mention only the answer, on the submission's variables.

        The key has only the better answers, and a missing constraint may show only in the worse ones.
        """
        own, constraints = self._own, self.key.model.constraints
        rules = [self._rewritten[each] for each in constraints if all(x in own for x in each.scope)]
        return [*rules, *(mine.isin(cell.domain) for cell, mine in own.items())]

    @cached_property
    def _own(self) -> dict[Variable, Any]:
        return {cell: mine for cell, mine in zip(self.key.cells, self.cells) if isinstance(cell, Variable)}

    @cached_property
    def _rewritten(self) -> Fold[Any]:
        """For an expression of the reference, the same on the submission's variables."""

        def moved(node: Expression, terms: list[Any]) -> Any:
            if isinstance(node, Variable):
                return self._own[node] == 1 if isinstance(node, Constraint) else self._own[node]
            return node.with_terms(terms) if terms else node

        return Fold(moved)

    @cached_property
    def mispriced(self) -> list[Answer]:
        """Answers of both models for which the best objective differs."""
        if not self.key.optimising:
            return []
        if self._unlisted:
            return self._unlisted
        priced, costs = self.view.copy(), self.key.costs
        due = priced.int_var(COST, sorted(set(costs.values())))
        priced.add(Table([*self.cells, due], [(*answer, cost) for answer, cost in costs.items()]))
        if too_good := self._answers(priced.given(self.cost < due), 1):
            return too_good
        return sorted(self.kept.difference(self._answers(priced.given(self.cost == due))))
