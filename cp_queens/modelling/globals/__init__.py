"""Global constraints and functions, one in each file."""

from cp_queens.modelling.expressions import AllOf, AnyOf, Expression, Sum
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.count import Count
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.globals.table import Table

GLOBALS: tuple[type[Expression], ...] = (
    *(AllOf, AnyOf, Element, Max, Min, Sum),
    *(AllDifferent, Count, LexLessEq, Predicate, Table),
)
"""Every class that users call by name. `--where` and `verify` read this list."""
