"""The propagators of the reference backtracker. They use the plain meaning of constraints, and no decomposition."""

from collections.abc import Iterator

from cp_queens.modelling.expressions import AllOf, Comparison, Constraint, Expression, Variable, kind_of
from cp_queens.modelling.globals.all_different import AllDifferent, is_all_different
from cp_queens.modelling.globals.all_different_rows import AllDifferentRows
from cp_queens.modelling.globals.all_equal import AllEqual
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.globals.increasing import Increasing
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.lex_chain import LexChain
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.routes import Routes
from cp_queens.modelling.globals.table import Table, WildTable
from cp_queens.modelling.globals.value_precedence import ValuePrecedence
from cp_queens.modelling.linear import linear
from cp_queens.propagators import (
    cardinality,
    circuit,
    disjunctive,
    distinct_rows,
    matching,
    orders,
    rectangles,
    regular,
    routes,
    simple,
    table,
    time_table,
)
from cp_queens.propagators.all_different import all_different
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.lex import FirstDifference
from cp_queens.propagators.linear_bounds import LinearBounds, as_linear
from cp_queens.propagators.on_domains import Narrowing, OnDomains
from cp_queens.propagators.support import Supports
from cp_queens.propagators.terms import FUNCTIONS, TermDomains

OWN: dict[type | None, tuple[str, Narrowing]] = {
    AllDifferent: ("distinct terms", simple.different_except),
    AllDifferentRows: ("distinct rows", distinct_rows.propagate),
    AllEqual: ("equal domains", simple.equal),
    Circuit: ("no short cycle", circuit.propagate),
    Cumulative: ("time-tabling", time_table.propagate),
    GlobalCardinality: ("counting", cardinality.propagate),
    Increasing: ("bounds", simple.increasing),
    Inverse: ("channelling", simple.inverse),
    NoOverlap: ("edge finding", disjunctive.propagate),
    NoOverlap2D: ("sides", rectangles.propagate),
    LexChain: ("first difference", orders.chain),
    Routes: ("paths", routes.propagate),
    ValuePrecedence: ("first appearance", orders.precedence),
    WildTable: ("tabular reduction", table.propagate),
    Regular: ("layered graph", regular.propagate),
    Table: ("tabular reduction", table.propagate),
}
"""The constraints that have a propagator of their own, each with the name of its method."""


def propagators_for(constraint: Expression, terms: TermDomains, schedule: Schedule) -> Iterator[Propagator]:
    """The propagators of a constraint. Together they reject every complete assignment that breaks the constraint."""
    for part in conjuncts(constraint):
        if own := own_propagator(part, terms, schedule):
            yield from (own, Supports(part, searches=False))
        elif is_all_different(part):
            yield all_different(part, schedule)
        elif kind_of(part) is Defined:
            yield Supports(part, searches=False)
        else:
            yield from [LinearBounds(part, as_linear(part), terms)] if len(part.scope) > 2 else []
            yield Supports(part)


def own_propagator(constraint: Expression, terms: TermDomains, schedule: Schedule) -> Propagator | None:
    """The propagator that takes the place of a search for supports, if there is one."""
    kind, hook = kind_of(constraint), getattr(type(constraint), "propagate", Constraint.propagate)
    if not schedule.looks_ahead or not constraint.scope:
        return None
    if hook is not Constraint.propagate:
        return OnDomains(constraint, terms, "its own", hook)
    if is_all_different(constraint):
        return OnDomains(constraint, terms, "matching", matching.propagate) if schedule.matches else None
    if kind in (Table, LexLessEq) and len(constraint.scope) <= 2:
        return None
    if kind in OWN:
        return OnDomains(constraint, terms, *OWN[kind])
    if isinstance(constraint, LexLessEq) and kind is LexLessEq:
        return FirstDifference(constraint, terms)
    return _for_comparison(constraint, terms, schedule) if isinstance(constraint, Comparison) else None


def _for_comparison(comparison: Comparison, terms: TermDomains, schedule: Schedule) -> Propagator | None:
    left, right = comparison.operands
    if comparison.symbol == "==" and len(comparison.scope) > 2:
        is_function = any(kind_of(side) in FUNCTIONS and linear(side).weights == {side: 1} for side in (left, right))
        return OnDomains(comparison, terms, *OWN[AllEqual]) if is_function else None
    # For an inequality on two variables, bounds remove the same values as a search for supports does.
    if schedule.repeats and comparison.symbol not in ("==", "!=") and len(comparison.scope) == 2:
        is_plain = all(isinstance(term, Variable) for term in linear(left - right).weights)
        return LinearBounds(comparison, as_linear(comparison), terms) if is_plain else None
    return None


def conjuncts(constraint: Expression) -> Iterator[Expression]:
    seen, stack = set(), [constraint]
    while stack:
        if (part := stack.pop()) not in seen:
            seen.add(part)
            if kind_of(part) is AllOf:
                stack += reversed(part.operands)
            else:
                yield part
