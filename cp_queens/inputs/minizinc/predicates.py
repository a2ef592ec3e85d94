"""What each FlatZinc constraint means in our language.

A signature has one letter for each argument: `n` is an integer term, `b` a boolean term, `k` a constant, and `s` a
constant set. A capital letter is an array of those. In a function, `=` marks the place of the result.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

from cp_queens.inputs.minizinc.arithmetic import Bounds, div, linear, member, mod, power, shifted, weighted
from cp_queens.modelling.expressions import AllOf, AnyOf, Constraint, Expression, Sum, Xor
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.all_equal import AllEqual
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.count import Count
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.if_then_else import IfThenElse
from cp_queens.modelling.globals.increasing import Increasing
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.lex_chain import LexChain
from cp_queens.modelling.globals.n_values import NValues
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.globals.value_precedence import ValuePrecedence

Terms = Sequence[Expression]
Rule = tuple[str, Callable[..., Expression]]
"""A signature, and the function that builds the expression from the arguments."""

_SYMBOLS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def _element(index: Expression, items: Terms) -> Expression:
    return Element(items, *shifted([index], 1))


def _chosen(conditions: Sequence[Constraint], values: Terms) -> Expression:
    """The value of the first condition that holds. The last condition stands for `else`."""
    *branches, (_, chosen) = zip(conditions, values, strict=True)
    for condition, value in reversed(branches):
        chosen = IfThenElse(condition, value, chosen)
    return chosen


def _cardinality(terms: Terms, values: Sequence[int], counts: Sequence[Expression | range]) -> Constraint:
    """A value may be listed twice."""
    pairs = list(zip(values, counts, strict=True))
    if len(set(values)) == len(values):
        return GlobalCardinality(terms, dict(pairs))
    return AllOf(GlobalCardinality(terms, dict([pair])) for pair in pairs)


def _cardinality_exactly(terms: Terms, values: Sequence[int], counts: Terms) -> Constraint:
    """MiniZinc keeps the sum of the counts within the number of terms. That matters if a value is listed twice."""
    counted = _cardinality(terms, values, counts)
    return counted if len(set(values)) == len(values) else AllOf(counted, Sum(counts) <= len(terms))


def _cardinality_between(terms: Terms, values: Sequence[int], lows: Sequence[int], highs: Sequence[int]) -> Constraint:
    return _cardinality(terms, values, [range(low, high + 1) for low, high in zip(lows, highs, strict=True)])


def _lex_chain(count: int, cells: Terms, strict: bool) -> Constraint:
    """MiniZinc orders the columns."""
    return LexChain([cells[column::count] for column in range(count)], strict)


def _optional_tasks(starts: Terms, durations: Terms, present: Sequence[Constraint], bounds: Bounds) -> Constraint:
    """In MiniZinc, even an absent task has no negative duration."""
    apart = NoOverlap(starts, durations, present=present)
    signs = [duration >= 0 for duration in durations if bounds[duration][0] < 0]
    return AllOf(apart, *signs) if signs else apart


def _precedence(values: Sequence[int], terms: Terms) -> Constraint:
    """A value that has to come before itself cannot appear."""
    if len(set(values)) == len(values):
        return ValuePrecedence(terms, values)
    return AllOf(ValuePrecedence(terms, [a, b]) if a != b else Count(terms, a) == 0 for a, b in pairwise(values))


def _regular(
    terms: Terms, states: int, symbols: int, table: Sequence[int], start: int, final: Iterable[int]
) -> Constraint:
    """States and symbols count from 1, and the state 0 rejects."""
    if len(table) != states * symbols:
        raise ValueError("the table needs one entry for each state and symbol")
    arcs = [(i // symbols + 1, i % symbols + 1, following) for i, following in enumerate(table) if following]
    return Regular(terms, arcs, start, [state for state in range(1, states + 1) if state in final])


def _table(terms: Terms, cells: Sequence[int]) -> Constraint:
    return Table(terms, [cells[i : i + len(terms)] for i in range(0, len(cells), len(terms))])


def _for_both(rules: dict[str, Rule]) -> dict[str, Rule]:
    """Rules that read the same for integers and for booleans."""
    return {name.replace("*", kind): rule for name, rule in rules.items() for kind in ("int", "bool")}


RELATIONS: dict[str, Rule] = {
    **_for_both(
        {
            **{f"*_{name}": ("nn", getattr(operator, name)) for name in _SYMBOLS},
            **{f"*_lin_{name}": ("KNn", partial(linear, symbol)) for name, symbol in _SYMBOLS.items()},
            "all_different_*": ("N", AllDifferent),
            "all_equal_*": ("N", AllEqual),
            "increasing_*": ("N", Increasing),
            "decreasing_*": ("N", lambda terms: Increasing(terms[::-1])),
            "strictly_increasing_*": ("N", partial(Increasing, strict=True)),
            "lex_lesseq_*": ("NN", LexLessEq),
            "lex_less_*": ("NN", partial(LexLessEq, strict=True)),
            "lex_chain_lesseq_*": ("kN", partial(_lex_chain, strict=False)),
            "lex_chain_less_*": ("kN", partial(_lex_chain, strict=True)),
            "table_*": ("NK", _table),
        }
    ),
    "set_in": ("ns", member),
    "bool_not": ("bb", operator.ne),
    "bool_xor": ("bb", operator.xor),
    "bool_and": ("bb", operator.and_),
    "bool_or": ("bb", operator.or_),
    "bool_clause": ("BB", lambda true, false: AnyOf([*true, *(~each for each in false)])),
    "array_bool_and": ("B", AllOf),
    "array_bool_or": ("B", AnyOf),
    "array_bool_xor": ("B", Xor),
    "count": ("Nnn", lambda terms, value, count: Count(terms, value) == count),
    "alldifferent_except_0": ("N", partial(AllDifferent, except_=0)),
    "circuit": ("kN", lambda first, successors: Circuit(shifted(successors, first))),
    "subcircuit": ("kN", lambda first, successors: Circuit(shifted(successors, first), optional=True)),
    "no_overlap_2d": ("NNNN", NoOverlap2D),
    "optional_tasks": ("NNB", _optional_tasks),
    "optional_cumulative": ("NNNnB", lambda *terms: Cumulative(*terms[:-1], present=terms[-1])),
    "value_precede_int": ("kkN", lambda earlier, later, terms: _precedence([earlier, later], terms)),
    "value_precede_chain_int": ("KN", _precedence),
    "cumulative": ("NNNn", Cumulative),
    "disjunctive": ("NN", NoOverlap),
    "global_cardinality": ("NKN", _cardinality_exactly),
    "global_cardinality_low_up": ("NKKK", _cardinality_between),
    "inverse_offsets": ("NkNk", lambda a, a_first, b, b_first: Inverse(shifted(a, a_first), shifted(b, b_first))),
    "regular": ("NkkKks", _regular),
}
"""With the ending `_reif`, one more argument is true exactly when the relation holds. With `_imp`, only when."""

REIFIED = {"bool_xor", "bool_and", "bool_or", "array_bool_and", "array_bool_or"}
"""The predicates that may take their truth value as one more argument, without the ending `_reif`."""

FUNCTIONS: dict[str, Rule] = {
    **_for_both(
        {
            "*_eq": ("n=", operator.pos),
            "array_*_element": ("nN=", _element),
            "array_var_*_element": ("nN=", _element),
            "if_then_else_*": ("BN=", _chosen),
            "if_then_else_var_*": ("BN=", _chosen),
        }
    ),
    "bool2int": ("b=", operator.pos),
    "bool_not": ("b=", operator.invert),
    "bool_lin_eq": ("KN=", weighted),
    "int_abs": ("n=", abs),
    "int_plus": ("nn=", operator.add),
    "int_times": ("nn=", operator.mul),
    "int_min": ("nn=", Min),
    "int_max": ("nn=", Max),
    "int_div": ("nn=", div),
    "int_mod": ("nn=", mod),
    "int_pow": ("nn=", power),
    "array_int_minimum": ("=N", Min),
    "array_int_maximum": ("=N", Max),
    "count": ("Nn=", Count),
    "nvalue": ("=N", NValues),
}
NEED_BOUNDS = {div, mod, power, _optional_tasks}
"""The builders that get the bounds of expressions as one more argument."""

SYNONYMS = {
    "count_eq": "count",
    "cumulatives": "cumulative",
    "int_pow_fixed": "int_pow",
    **{f"array_{kind}_lq": f"lex_lesseq_{kind}" for kind in ("int", "bool")},
    **{f"array_{kind}_lt": f"lex_less_{kind}" for kind in ("int", "bool")},
}
"""Other names, as in FlatZinc that was made for Gecode."""
