"""Which variables are the reason that a constraint rules a value out.

The search knows only which variable woke the constraint. Under arc consistency that need not be the one that
clashes, so the reason is worked out here, from the constraint's plain meaning.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import chain, product
from math import prod

from cp_queens.modelling.expressions import Comparison, Constraint, Expression, Interval, Variable
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.intervals import outer_interval, scaled
from cp_queens.modelling.linear import linear_constraint
from cp_queens.teaching.trace.open_squares import Remaining

MAX_PROBED = 20
"""Of up to this many variables, those that do not matter are left out of a reason."""
MAX_TRIALS = 100
"""To show that they do not matter, at most this many combinations of their values are tried."""


class Blame:
    def __init__(self, domains: Remaining) -> None:
        self.domains = domains
        self._terms, self._linear = cache(_terms_by_variable), cache(linear_constraint)

    def culprits(
        self, constraint: Expression, supposed: Mapping[Variable, int], cause: Variable | None = None
    ) -> list[Variable]:
        """The other variables because of which the constraint fails with the supposed values.

        What is left for them is enough, whatever the rest of the variables are. `cause` is the first suspect.
        """
        domains, others = self.domains, [x for x in constraint.scope if x not in supposed]
        fixed = {x: min(domains[x]) for x in others if len(domains[x]) == 1}
        for variable in chain(supposed, fixed):
            if clash := self.clash(constraint, variable, supposed, cause):
                return [x for x in dict.fromkeys(clash) if x not in supposed]
        suspects = [x for x in others if x in fixed or len(domains[x]) < len(x.domain)]
        if len(suspects) > 1 and (pushing := self._pushing(constraint, supposed)) is not None:
            suspects = [x for x in suspects if x in pushing]
        if 1 < len(suspects) <= MAX_PROBED and all(x in fixed for x in suspects):
            for x in suspects:
                rest = [y for y in suspects if y is not x]
                if _always_fails(constraint, {**supposed, **{y: fixed[y] for y in rest}}):
                    suspects = rest
        return suspects

    def _pushing(self, constraint: Expression, supposed: Mapping[Variable, int]) -> set[Variable] | None:
        """If a sum is sure to be too large, the variables of the terms whose least value has risen; or the reverse."""
        if not isinstance(constraint, Comparison) or constraint.symbol == "!=":
            return None
        now, at_first = Fold(outer_interval), Fold(outer_interval)
        for x in constraint.scope:
            now[x] = _span([supposed[x]] if x in supposed else self.domains[x])
            at_first[x] = now[x] if x in supposed else (x.domain[0], x.domain[-1])
        limits = self._linear(constraint)
        spans = {term: scaled(now[term], weight) for term, weight in limits.weights.items()}
        is_too_large = sum(least for least, _ in spans.values()) > limits.high
        if not is_too_large and sum(most for _, most in spans.values()) >= limits.low:
            return None
        end = 0 if is_too_large else 1
        moved = (term for term in spans if spans[term][end] != scaled(at_first[term], limits.weights[term])[end])
        return {x for term in moved for x in term.scope}

    def clash(
        self, constraint: Expression, variable: Variable, supposed: Mapping[Variable, int], cause: Variable | None
    ) -> tuple[Variable, ...]:
        """For `AllDifferent`, the variables of two equal terms, of which one depends on `variable`; or none."""
        return next(self._clashes(constraint, variable, supposed, cause), ()) if is_all_different(constraint) else ()

    def _clashes(
        self, constraint: Expression, variable: Variable, supposed: Mapping[Variable, int], cause: Variable | None
    ) -> Iterator[tuple[Variable, ...]]:
        def worth(term: Expression) -> int | None:
            choices = {x: [supposed[x]] if x in supposed else self.domains[x] for x in term.scope}
            known = all(len(values) == 1 for values in choices.values())
            return term.evaluate({x: min(values) for x, values in choices.items()}) if known else None

        terms = self._terms(constraint)
        for mine in terms.get(variable, ()):
            if (taken := worth(mine)) is not None:
                for other in chain(terms.get(cause, ()), constraint.operands):
                    if other is not mine and worth(other) == taken:
                        yield (*other.scope, *mine.scope)


def _span(values: Collection[int]) -> Interval:
    return min(values), max(values)


def _always_fails(constraint: Expression, known: dict[Variable, int]) -> bool:
    """Whether no values for the other variables would satisfy the constraint."""
    free = [x for x in constraint.scope if x not in known]
    if prod(len(x.domain) for x in free) > MAX_TRIALS:
        return False
    return not any(
        constraint.evaluate(known | dict(zip(free, values))) for values in product(*(x.domain for x in free))
    )


def words_suffice(constraint: Expression) -> bool:
    """Whether the terms that its propagator names in a reason force the removal by themselves."""
    if isinstance(constraint, NoOverlap):
        return (
            constraint.is_plain
            and all(isinstance(x, Variable) for x in constraint.starts)
            and not any(duration.scope for duration in constraint.durations)
        )
    if not is_all_different(constraint):
        return False
    # A reason does not name the term that loses a value, so that term must not have a second variable.
    sizes = [len(term.scope) for term in constraint.operands]
    return max(sizes, default=0) <= 1 and sum(sizes) == len(constraint.scope)


def _terms_by_variable(constraint: Constraint) -> dict[Variable | None, list[Expression]]:
    terms: dict[Variable | None, list[Expression]] = {}
    for term in constraint.operands:
        for variable in term.scope:
            terms.setdefault(variable, []).append(term)
    return terms
