"""Which variables are the reason that a constraint rules a value out.

The search knows only which variable woke the constraint. Under arc consistency that need not be the one that
clashes, so the reason is worked out here, from the constraint's plain meaning.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, product
from math import prod

from cp_queens.modelling.board import clue
from cp_queens.modelling.expressions import AllOf, Constraint, Expression, Variable
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.questions.grids import grid_name
from cp_queens.teaching.trace.open_squares import Remaining

MAX_PROBED = 20
"""Of up to this many variables, those that do not matter are left out of a reason."""
MAX_TRIALS = 100
"""To show that they do not matter, at most this many combinations of their values are tried."""


class Blame:
    def __init__(self, domains: Remaining) -> None:
        self.domains = domains
        self._terms = cache(_terms_by_variable)

    def culprits(
        self, constraint: Expression, variable: Variable, value: int, cause: Variable | None
    ) -> list[Variable]:
        """The other variables because of which `variable` cannot be `value`. `cause` is the first suspect."""
        if not isinstance(constraint, Constraint):  # the objective, which no one variable holds back
            return []
        fixed = ((x, min(self.domains[x])) for x in constraint.scope if x is not variable and len(self.domains[x]) == 1)
        trials = chain([(variable, value)], fixed if is_all_different(constraint) else ())
        if clash := next(filter(None, (self.clash(constraint, *trial, cause) for trial in trials)), ()):
            return [x for x in dict.fromkeys(clash) if x is not variable]
        others = [x for x in constraint.scope if x is not variable]
        if 1 < len(others) <= MAX_PROBED and all(len(self.domains[x]) == 1 for x in others):
            trial = {variable: value} | {x: min(self.domains[x]) for x in others}
            free: list[Variable] = []
            for x in others:
                if _always_fails(constraint, trial, [*free, x]):
                    free.append(x)
            return [x for x in others if x not in set(free)] or others
        return others

    def clash(
        self, constraint: Expression, variable: Variable, value: int, cause: Variable | None
    ) -> tuple[Variable, ...]:
        """For `AllDifferent`, the variables of two terms that this value would make equal, if there are any."""
        return next(self._clashes(constraint, variable, value, cause), ()) if is_all_different(constraint) else ()

    def _clashes(
        self, constraint: Expression, variable: Variable, value: int, cause: Variable | None
    ) -> Iterator[tuple[Variable, ...]]:
        """The variables of each pair of equal terms, of which one depends on `variable`."""

        def worth(term: Expression) -> int | None:
            choices = {x: [value] if x is variable else self.domains[x] for x in term.scope}
            known = all(len(values) == 1 for values in choices.values())
            return term.evaluate({x: min(values) for x, values in choices.items()}) if known else None

        terms = self._terms(constraint)
        for mine in terms.get(variable, ()):
            if (taken := worth(mine)) is not None:
                for other in chain(terms.get(cause, ()), constraint.operands):
                    if other is not mine and worth(other) == taken:
                        yield (*other.scope, *mine.scope)


def _always_fails(constraint: Constraint, trial: dict[Variable, int], free: list[Variable]) -> bool:
    """Whether no other values for these variables would satisfy the constraint."""
    cases = (trial | dict(zip(free, values)) for values in product(*(x.domain for x in free)))
    return prod(len(x.domain) for x in free) <= MAX_TRIALS and not any(map(constraint.evaluate, cases))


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


def _spaceless(text: str) -> str:
    return text.replace(" ", "").replace('"', "'")


def wording(model: Model) -> Callable[[Expression], str]:
    """Names what the backtracker blames, in the user's words. It may blame one part of an `a & b`."""
    owners: dict[Expression, Constraint] = {}
    for constraint in model.constraints:
        if isinstance(constraint, AllOf):
            owners.update(dict.fromkeys(constraint.nodes(), constraint))
    owners.update({constraint: constraint for constraint in model.constraints})

    @cache
    def describe(blamed: Expression) -> str:
        if blamed is model.objective:
            return "the need to beat the best solution so far"
        if blamed not in owners:
            return "the need for a defined objective"
        name = model.name_of(owners[blamed])
        assert isinstance(blamed, Constraint)
        text = grid_name(blamed) or str(blamed)
        if name is None or _spaceless(name) == _spaceless(str(blamed)):
            return f'"{model.describe(blamed)}"' if model.board and clue(blamed) else shorten(text, 80)
        # A sentence has room for a short formula after the name, but not for a long one.
        return f'"{shorten(name)}"' + (f" ({text})" if len(text) <= 50 else "")

    return describe
