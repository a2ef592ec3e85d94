"""Global constraints and functions, one in each file."""

from cp_queens.modelling.expressions import AllOf, AnyOf, Expression, Sum
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.all_different_rows import AllDifferentRows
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
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.routes import Routes
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.globals.value_precedence import ValuePrecedence

GLOBALS: tuple[type[Expression], ...] = (
    *(AllOf, AnyOf, Element, Max, Min, Sum),
    *(AllDifferent, AllDifferentRows, AllEqual, Circuit, Count, Cumulative, GlobalCardinality, IfThenElse),
    *(Increasing, Inverse, LexChain, LexLessEq, NoOverlap, NoOverlap2D, NValues, Predicate, Regular, Routes),
    *(Table, ValuePrecedence),
)
"""Every class that users call by name. `--where` and `verify` read this list."""
