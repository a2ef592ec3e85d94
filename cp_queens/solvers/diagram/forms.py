"""The global constraints that say what they must remember. Any other is decomposed, or becomes a table."""

from collections import defaultdict

import numpy as np

from cp_queens.flat.natives import Natives
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.regular import Regular
from cp_queens.solvers.diagram.network import ZERO, Network, Term

MAX_GAINS = 30_000_000
FORMS = Natives()


@FORMS.form(AllDifferent)
def _all_different(to: Network, node: AllDifferent) -> None:
    """For each value, it remembers whether a term has taken it. If there is no value to spare, each must be taken."""
    terms, takers = list(map(to.term, node.operands)), defaultdict(list)
    if (gains := sum(len(term.values) ** 2 for term in terms)) > MAX_GAINS:
        raise LimitError(f"an AllDifferent needs {gains:,} numbers, and the limit is {MAX_GAINS:,}")
    for x, values in terms:
        to.check()
        for value in set(values.tolist()) - {node.except_}:
            takers[value].append(Term(x, (values == value).astype(np.int64)))
    if node.except_ is None and len(takers) < len(terms):
        to.is_impossible = True
    for value in sorted(takers):
        to.check()
        to.require_sum(takers[value], ((int(node.except_ is None and len(takers) == len(terms)), 1),))


@FORMS.form(Regular, when=lambda node: node.is_deterministic)
def _regular(to: Network, node: Regular) -> None:
    """It remembers the state of its automaton, which is a helper after each term."""
    before = Term(ZERO, np.array([0]))
    for term in map(to.term, node.operands):
        to.check()
        states, values = set(before.values.tolist()), set(term.values.tolist())
        arcs = [arc for arc in node.arcs if arc[0] in states and arc[1] in values]
        if not arcs:
            to.is_impossible = True
            return
        after = to.new_helper(np.unique([following for _, _, following in arcs]), [before.variable, term.variable])
        to.require_rows([before, term, after], arcs)
        before = after
    to.require_rows([before], [[state] for state in node.final])
