"""Our global constraints as calls of MiniZinc's own. MiniZinc counts nodes, states and symbols from 1."""

from collections.abc import Iterable, Sequence
from typing import Any

from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.expressions import Expression, kind_of
from cp_queens.modelling.globals import GLOBALS
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.all_equal import AllEqual
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.increasing import Increasing
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.table import Table

MAX_TRANSITIONS = 100_000
"""MiniZinc's `regular` lists a next state for every state and symbol."""

Call = tuple[str, list[Any]]
"""A predicate's name, and its arguments: terms, lists of terms, or text."""


def native_call(constraint: Expression, bounds: Bounds) -> Call | None:
    """None where MiniZinc has no such predicate, or gives it another meaning."""
    terms = constraint.operands
    match constraint if kind_of(constraint) in GLOBALS and len(terms) > 1 else None:
        case AllDifferent(except_=None, terms=array):
            return "alldifferent", [array]
        case AllDifferent(except_=int(spare)):
            return "alldifferent_except_0", [_plus(terms, -spare)]
        case AllEqual():
            return "all_equal", [terms]
        case Circuit():
            return "circuit", [_plus(terms, 1)]
        case Cumulative(starts=starts, durations=durations, demands=demands, capacity=capacity):
            # MiniZinc holds even a task of duration 0 to the capacity.
            tasks = [task for task in zip(starts, durations, demands) if bounds[task[1]] != (0, 0)]
            never_negative = all(bounds[term][0] >= 0 for term in (*demands, capacity))
            if tasks and never_negative and all(bounds[duration][0] > 0 for _, duration, _ in tasks):
                return "cumulative", [*zip(*tasks), capacity]
        case GlobalCardinality(counted=counted, counts=counts) if counted and counts:
            values, amounts = zip(*counts)
            if all(each.step == 1 and each for each in amounts if isinstance(each, range)):
                return "global_cardinality", [counted, str(list(values)), list(map(_count, amounts))]
        case Increasing(strict=strict):
            return "strictly_increasing" if strict else "increasing", [terms]
        case Inverse(a=a, b=b) if len(a) == len(b):
            return "inverse", [_plus(a, 1), _plus(b, 1)]
        case LexLessEq(a=a, b=b) if len(a) == len(b):
            return "lex_lesseq", [a, b]
        case NoOverlap(starts=starts, durations=durations) if all(bounds[each][0] >= 0 for each in durations):
            return "disjunctive", [starts, durations]
        case Regular() as automaton if automaton.is_deterministic and automaton.arcs:
            return _regular(automaton)
        case Table(rows=rows) if rows:
            return "table", [terms, _matrix(sorted(rows))]
    return None


def _plus(terms: Iterable[Expression], amount: int) -> list[Expression]:
    return [term + amount if amount else term for term in terms]


def _count(amount: Expression | range) -> Expression | str:
    return f"let {{var {amount[0]}..{amount[-1]}: i}} in i" if isinstance(amount, range) else amount


def _matrix(rows: Iterable[Sequence[int]]) -> str:
    return f"[| {' | '.join(', '.join(map(str, row)) for row in rows)} |]"


def _regular(automaton: Regular) -> Call | None:
    """The state 0 rejects."""
    following = {(state, value): target + 1 for state, value, target in automaton.arcs}
    symbols = range(min(value for _, value in following), max(value for _, value in following) + 1)
    states = max(1, *following.values())
    if states * (symbols.stop - symbols.start) > MAX_TRANSITIONS:
        return None
    table = _matrix([following.get((state, symbol), 0) for symbol in symbols] for state in range(states))
    final = f"{{{', '.join(str(state + 1) for state in sorted(automaton.final))}}}"
    return "regular", [_plus(automaton.operands, 1 - symbols.start), str(states), str(len(symbols)), table, "1", final]
