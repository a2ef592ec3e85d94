"""The global constraints that have a propagator here. `to` is the `Network` that they are added to."""

from collections import Counter
from typing import Any

from cp_queens.flat.natives import Natives
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.regular import Regular
from cp_queens.solvers.compiled import sums
from cp_queens.solvers.compiled.propagators import (
    all_different,
    circuit,
    clause,
    count,
    cumulative,
    inverse,
    lex,
    no_overlap,
    pigeonhole,
    regular,
)
from cp_queens.solvers.compiled.sums import Total

MAX_PAIRED = 100
NATIVES = Natives()


@NATIVES.form(AllDifferent)
def _all_different(to: Any, node: AllDifferent) -> None:
    terms = [to.terms.with_offset(term) for term in node.operands]
    all_different.post(to.layout, terms, node.except_)
    if node.except_ is None:
        pigeonhole.post(to.layout, terms)


@NATIVES.form(Circuit, when=lambda node: not node.optional)
def _circuit(to: Any, node: Circuit) -> None:
    successors = to.terms.variables(node.operands)
    circuit.post(to.layout, successors)
    all_different.post(to.layout, terms := [(x, 0) for x in successors], None)
    pigeonhole.post(to.layout, terms)


@NATIVES.form(Inverse)
def _inverse(to: Any, node: Inverse) -> None:
    a, b = to.terms.variables(node.a), to.terms.variables(node.b)
    if len(a) != len(b):
        clause.post(to.layout, [])
    else:
        inverse.post(to.layout, a, b)
        inverse.post(to.layout, b, a)


@NATIVES.form(LexLessEq)
def _lex(to: Any, node: LexLessEq) -> None:
    lex.post(to.layout, to.terms.variables(node.a), to.terms.variables(node.b))


@NATIVES.form(Regular)
def _regular(to: Any, node: Regular) -> None:
    regular.post(to.layout, to.terms.variables(node.operands), node.arcs, node.final)


@NATIVES.form(NoOverlap, when=lambda node: node.setups is None)
def _no_overlap(to: Any, node: NoOverlap) -> None:
    """An absent task has the duration 0. The propagator cannot make a task absent, so a clause for each pair does."""
    no_overlap.post(to.layout, to.terms.variables(node.starts), to.variables(node.if_present(node.durations)))
    for pair in node.pairs() if node.is_optional and len(node.starts) <= MAX_PAIRED else ():
        to.require(pair)


@NATIVES.form(Cumulative)
def _cumulative(to: Any, node: Cumulative) -> None:
    tasks = zip(*map(to.variables, (node.starts, node.if_present(node.durations), node.if_present(node.demands))))
    cumulative.post(to.layout, [*tasks], to.terms.variable(node.capacity))


@NATIVES.form(GlobalCardinality, when=GlobalCardinality.has_plain_ranges)
def _cardinality(to: Any, node: GlobalCardinality) -> None:
    """The counts add up to at most the number of terms. If few values are free, they are counted too."""
    layout, variables = to.layout, to.terms.variables(node.counted)
    spans, counts = [layout.bounds(x) for x in variables], node.counts
    low, high = min([low for low, _ in spans], default=0), max([high for _, high in spans], default=0)
    if counts_all := high - low < 2 * len(counts) + 2:
        free = set(range(low, high + 1)).difference(value for value, _ in counts)
        counts += [(value, range(len(variables) + 1)) for value in sorted(free)]
    totals = {}
    for value, wanted in counts:
        layout.deadline.check()
        if isinstance(wanted, range):
            totals[value] = layout.variable(min(wanted[0], wanted[-1]), max(wanted[0], wanted[-1]))
        else:
            totals[value] = to.terms.variable(wanted)
        possible = [x for x, (least, most) in zip(variables, spans) if least <= value <= most]
        count.post(layout, [layout.equality(x, value) for x in possible], totals[value])
    excess = Total(Counter(totals.values()), -len(variables))
    sums.require(layout, excess, "==" if counts_all else "<=", layout.true)
