"""The propagators of the reference backtracker. They use the plain meaning of constraints, and no decomposition."""

from collections.abc import Callable, Iterator
from typing import Any

from cp_queens.modelling.expressions import AllOf, Expression, kind_of
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.propagators.all_different import all_different
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.intervals import Intervals
from cp_queens.propagators.lex import FirstDifference
from cp_queens.propagators.linear import LinearBounds, as_linear
from cp_queens.propagators.support import Supports


def propagators_for(constraint: Expression, intervals: Intervals, schedule: Schedule) -> Iterator[Propagator]:
    """Together they reject every complete assignment that breaks the constraint."""
    for part in _conjuncts(constraint):
        if is_all_different(part):
            yield all_different(part, schedule)
            continue
        if len(part.scope) > 2 and kind_of(part) is not Defined:
            yield SPECIAL.get(kind_of(part), _bounds)(part, intervals)
        yield Supports(part)


def _bounds(constraint: Expression, intervals: Intervals) -> Propagator:
    return LinearBounds(constraint, as_linear(constraint), intervals)


SPECIAL: dict[type | None, Callable[[Any, Intervals], Propagator]] = {LexLessEq: FirstDifference}
"""The constraints that have a propagator of their own. The others are held to their bounds."""


def _conjuncts(constraint: Expression) -> Iterator[Expression]:
    seen, stack = set(), [constraint]
    while stack:
        if (part := stack.pop()) not in seen:
            seen.add(part)
            if kind_of(part) is AllOf:
                stack += reversed(part.operands)
            else:
                yield part
