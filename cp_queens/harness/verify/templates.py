"""The templates that random expressions are made from. A template is source text with one-letter slots:

N   a number
B   a constraint
I   an index: a number that is usually from 0 to n - 1, where n is the length of the list that it stands in
T   a number or an int
K   a small int
W   a weight, which may be large
R   a relation, such as <=

The operators have their templates here. Each class in `GLOBALS` has its own, as `examples`.
"""

from cp_queens.modelling.expressions import Constraint
from cp_queens.modelling.globals import GLOBALS

NAMES: dict[str, type] = {kind.__name__: kind for kind in GLOBALS}
"""What a template may name. A model file imports each of them from `cp_queens`."""

COMPARISONS = ("(N R T)", "(N R N)", "(N + N R T)", "(N R W * N)", "(N + N + N R K)", "N.isin([K, K, T])")
CONNECTIVES = ("(B & B)", "(B | B)", "(B ^ B)", "(~B)", "B.implies(B)", "(Sum([B, B, B]) R 1)")
LINEAR = ("(N + T)", "(T - N)", "(W * N)", "(-N)", "(W * N + W * N)", "(W * N + W * N + W * N)", "B")
NONLINEAR = ("(N * N)", "(N * N)", "(N // T)", "(T // N)", "(N % T)", "(T % N)", "abs(N)", "(N ** 2)")
GLOBAL_CONSTRAINTS = tuple(example for kind in GLOBALS if issubclass(kind, Constraint) for example in kind.examples)
GLOBAL_FUNCTIONS = tuple(example for kind in GLOBALS if not issubclass(kind, Constraint) for example in kind.examples)
LABELLED = (
    *("(V == L)", "(V != L)", "(V != V)", "V.isin([L, L])", "AllDifferent([V, V, L])", "AllEqual([V, V, L])"),
    *("AllDifferent([V, V, V], except_=L)", "(Count([V, V, V], L) == x)", "(NValues([V, V, L]) > x)"),
    *("Table([V, V], [(L, L), (L, L), (L, L)])", "(Element([V, L, V], x) == V)", "(Element([2, 0, 1], V) <= x)"),
    *("(IfThenElse(x > 0, V, L) != V)", "GlobalCardinality([V, V], {L: x})", "Predicate(lambda v: v < L, [V])"),
    *("AllDifferentRows([(V, x), (V, 1), (L, x)])", "AllDifferentRows([(V, L), (V, L), (V, L)])"),
    "Regular([V, V], [(0, L, 1), (0, L, 0), (1, L, 0), (0, L, 1)], 0, [1])",
)
"""Templates with more slots: V is a labelled variable, L is a label, and x is a number from 0 to 2."""
OBJECTIVES = ("(W * N + W * N)", "(W * N + W * N)", "(W * N + W * N + W * N)", "((N + N) // K)")

# A group is drawn first, so that comparisons and arithmetic stay common however many global constraints there are.
CONSTRAINTS = (COMPARISONS, COMPARISONS, CONNECTIVES, GLOBAL_CONSTRAINTS, GLOBAL_CONSTRAINTS)
NUMBERS = (LINEAR, NONLINEAR, GLOBAL_FUNCTIONS)
