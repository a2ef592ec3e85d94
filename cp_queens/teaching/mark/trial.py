"""One reading of a submission against the key: the answers that it loses, adds, or gives a wrong objective."""

from collections.abc import Sequence
from functools import cached_property

from cp_queens.modelling.expressions import AllOf, AnyOf, Comparison, Constraint, Constraints, Expression, Sum, Variable
from cp_queens.modelling.functions import Max
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.helpers import conjuncts, within
from cp_queens.teaching.mark.key import ANSWER, COST, Answer, Key, hull, with_variables
from cp_queens.teaching.mark.readings import Reading
from cp_queens.teaching.mark.symmetry import in_order

MAX_EXTRA = 30
"""How many added answers are counted, to tell which of several wrong readings is the closest."""


class Trial:
    def __init__(self, key: Key, model: Model, reading: Reading, asker: Asker) -> None:
        self.key, self.model, self.reading, self.asker = key, model, reading, asker
        self.terms = [reading.terms[cell] for cell in key.cells]
        plain = in_order(model.without_objective(), () if key.optimising else reading.squares, asker)
        self.view, self.cells = with_variables(plain, ANSWER, self.terms)
        self.links = self.view.constraints[-len(self.cells) :]
        self.shown = {x for term in self.terms for x in term.scope}
        """The submission's variables that hold the answer. The others are helpers."""

    def pins(self, answer: Answer) -> list[Constraint]:
        return [cell == value for cell, value in zip(self.cells, answer)]

    def key_pins(self, answer: Answer) -> list[Constraint]:
        return [cell == value for cell, value in zip(self.key.cells, answer)]

    def answers(self, model: Model, limit: int | None = None) -> list[Answer]:
        return [solution.part(ANSWER) for solution in self.asker.listed(model, [ANSWER], limit)]

    def allows(self, answer: Answer) -> bool:
        return self.asker.one(self.view.given(self.pins(answer))) is not None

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

    def require_proof(self) -> None:
        """Raise an error if finding no fault does not prove the submission right."""

    # The reference, on the submission's variables

    @cached_property
    def rules(self) -> list[Constraint]:
        """The cells are an answer."""
        return [Table(self.cells, list(self.key.costs))]

    @cached_property
    def due(self) -> Expression:
        """Under `priced`, the cost that the reference gives to the cells."""
        return self.view.int_var(COST, sorted(set(self.key.costs.values())))

    @cached_property
    def priced(self) -> list[Constraint]:
        return [Table([*self.cells, self.due], [(*answer, cost) for answer, cost in self.key.costs.items()])]

    # The faults

    @cached_property
    def first_answers(self) -> list[Answer]:
        """All of the submission's answers, unless it has more than the key."""
        return self.answers(self.view, len(self.key.costs) + MAX_EXTRA)

    @cached_property
    def _are_all_listed(self) -> bool:
        return not self.key.is_sample and len(self.first_answers) < len(self.key.costs) + MAX_EXTRA

    @cached_property
    def kept(self) -> set[Answer]:
        """The key's answers that the submission has."""
        if self._are_all_listed:
            return self.key.costs.keys() & self.first_answers
        return set(self.answers(self.view.given(Table(self.cells, list(self.key.costs)))))

    @cached_property
    def lost(self) -> list[Answer]:
        """Some answers of the reference that the submission forbids."""
        missing = [answer for answer in self.key.costs if answer not in self.kept]
        if not (self.key.optimising and missing):
            return missing
        if best := [answer for answer in missing if self.key.costs[answer] == self.key.best]:
            return best
        excused, variables = self.excused(self.cells, self.due), [*self.cells, self.due]
        values = {answer: dict(zip(variables, (*answer, self.key.costs[answer]))) for answer in missing}
        return [answer for answer in missing if not excused.evaluate(values[answer])] or self.against_a_rule()

    @cached_property
    def extra(self) -> list[Answer]:
        """Some answers of the submission that the reference forbids."""
        key = self.key
        if not (key.is_sample or key.horizons):
            return sorted(set(self.first_answers) - key.costs.keys())[:MAX_EXTRA]
        inside = AllOf(self.cells[i] <= key.domains[i][-1] for places in key.horizons for i in places)
        return self.answers(self.view.given(~AllOf(self.rules), inside | (self.cost <= key.best)), 1)

    @cached_property
    def mispriced(self) -> list[Answer]:
        """Answers of both models for which the best objective differs."""
        if not self.key.optimising:
            return []
        priced = self.view.given(self.priced)
        if too_good := self.answers(priced.given(self.cost < self.due), 1):
            return too_good
        if self.shown.issuperset(self.cost.scope) and not self.reading.squares:
            return self.answers(priced.given(self.cost > self.due), 1)
        listed: Constraints = Table(self.cells, list(self.kept)) if self.key.is_sample else []
        return sorted(self.kept.difference(self.answers(priced.given(self.cost == self.due, listed))))

    # With an objective. A horizon, or a bound on the objective, is the student's own choice.

    @cached_property
    def cost(self) -> Expression:
        """The submission's objective as a number to minimise. Counting from 1 may add 1 to it."""
        if not self.key.optimising:
            return Sum()
        assert self.model.cost is not None
        cost, step = Sum([self.model.cost]), self.reading.shift * (-1 if self.key.model.maximizing else 1)
        return cost - step if step and self._best is not None and self._best[cost] - step == self.key.best else cost

    @cached_property
    def _best(self) -> Solution | None:
        return self.asker.one(self.model)

    @cached_property
    def domains(self) -> list[Sequence[int]]:
        """For each cell, the values that the submission's domains leave to it."""
        return [_values(term) or cell.domain for term, cell in zip(self.terms, self.cells)]

    def excused(self, cells: Sequence[Expression], cost: Expression) -> Constraint:
        """The answer is not among the best, and lies beyond the submission's horizon or beyond its worst cost."""
        if not (self.key.optimising and self.kept):
            return AnyOf([])
        worst, *ends = self._highest
        beyond = AnyOf(cells[i] > end for places, end in zip(self.key.horizons, ends) for i in places)
        open_ended = {i for places in self.key.horizons for i in places}
        possible = AllOf(
            within(cell, values) | (cell > values[-1]) if i in open_ended else within(cell, values)
            for i, (cell, values) in enumerate(zip(cells, self.domains))
        )
        return AllOf(cost > self.key.best, possible, beyond | (cost > worst))

    @cached_property
    def _highest(self) -> list[int]:
        """Among the answers of both models, the highest cost, and the highest value under each horizon."""
        found = []
        for term in [self.due, *(Max(self.cells[i] for i in places) for places in self.key.horizons)]:
            shared = self.view.given(self.priced)
            shared.maximize(term)
            solution = self.asker.one(shared)
            assert solution is not None
            found.append(solution[term])
        return found

    @cached_property
    def direct_rules(self) -> list[Constraint]:
        """The submission's constraints that mention no helper."""
        rules = conjuncts(self.model.without_objective().constraints)
        return [each for each in rules if self.shown.issuperset(each.scope)]

    def against_a_rule(self) -> list[Answer]:
        """An answer that breaks a constraint which is no bound. On some data, such a constraint acts like a bound."""
        rules = AllOf(each for each in self.direct_rules if not self._is_bound(each))
        found = self.answers(self.view.keeping([*self.links, *self.rules, ~rules]), 1)
        return [answer for answer in found if not self.allows(answer)]

    def _is_bound(self, rule: Constraint) -> bool:
        """Whether the rule compares a number with the objective, or gives one variable an upper end."""
        if not isinstance(rule, Comparison) or len(sides := [each for each in rule.operands if each.scope]) != 1:
            return False
        if len(rule.scope) == 1:
            (x,) = rule.scope
            is_upper = rule.symbol not in ("==", "!=") and rule.evaluate({x: x.domain[0]})
            return self.cost.scope == rule.scope or bool(is_upper and self._has_horizon(x))
        best = self._best
        return best is not None and abs(best[Sum(sides)] or 0) == abs(best[self.model.cost])

    def _has_horizon(self, x: Variable) -> bool:
        return any(x in self.terms[i].scope for places in self.key.horizons for i in places)


def _values(term: Expression) -> list[int]:
    """The values of a term that has one variable, if its hull may have more; otherwise none."""
    if len(term.scope) != 1 or (isinstance((x := term.scope[0]).domain, range) and len(x.domain) == len(hull([term]))):
        return []
    return sorted({term.evaluate({x: value}) or 0 for value in x.domain})
