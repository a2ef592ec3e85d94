"""Turns a flat model into the variables and propagators of a store."""

from collections import Counter
from typing import Any

from cp_queens.flat import FlatModel
from cp_queens.modelling.expressions import AllOf, AnyOf, Comparison, Expression, Not, Xor, kind_of
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.table import Table
from cp_queens.solvers.compiled import sums
from cp_queens.solvers.compiled.engine.layout import Layout, Term
from cp_queens.solvers.compiled.engine.literals import EQUAL, negation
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
from cp_queens.solvers.compiled.terms import Terms
from cp_queens.solvers.running.deadline import Deadline


def is_native(constraint: Any) -> bool:
    if kind_of(constraint) is GlobalCardinality:
        return all(not isinstance(count, range) or (count and abs(count.step) == 1) for _, count in constraint.counts)
    return kind_of(constraint) in (AllDifferent, Circuit, Cumulative, Inverse, LexLessEq, NoOverlap, Regular)


class Translation:
    """Raises `LimitError` if the model does not fit."""

    def __init__(self, flat: FlatModel, deadline: Deadline) -> None:
        self.layout = layout = Layout(deadline)
        self.terms = terms = Terms(layout)
        self.declared = [terms.declare(variable, domain) for variable, domain in flat.domains.items()]
        for _, definitions, constraint in flat.constraints:
            for node in definitions:
                deadline.check()
                terms.define(node)
            deadline.check()
            self._post(constraint)
        self.cost = layout.zero
        """A variable whose least value, in a solution, is the cost."""
        if flat.cost is not None:
            for node in flat.cost_definitions:
                deadline.check()
                terms.define(node)
            total = terms.total([(flat.cost, 1)])
            self.cost = layout.variable(*sums.span_of(layout, total))
            sums.require(layout, Total({**total.weights, self.cost: -1}, total.constant), "<=", layout.true)

    def _post(self, constraint: Expression) -> None:
        layout, terms, holds = self.layout, self.terms, kind_of(constraint) is not Not
        node: Any = constraint if holds else constraint.operands[0]
        kind, truth = kind_of(node), layout.true if holds else negation(layout.true)
        if kind is Comparison:
            symbol = node.symbol if holds else sums.OPPOSITES[node.symbol]
            sums.require(layout, terms.difference(node), symbol, layout.true)
        elif kind is AnyOf or kind is AllOf:
            literals = [terms.literal(term) for term in node.operands]
            clause.post(layout, literals if holds else [*map(negation, literals)])
        elif kind is Xor:
            clause.post(layout, [terms.parity(node) if holds else negation(terms.parity(node))])
        elif kind is Table:
            terms.post_table(node, truth)
        elif kind is AllDifferent:
            self._all_different([terms.with_offset(term) for term in node.operands], node.except_)
        elif kind is Circuit:
            successors = terms.variables(node.operands)
            circuit.post(layout, successors)
            self._all_different([(x, 0) for x in successors])
        elif kind is Inverse:
            self._inverse(terms.variables(node.a), terms.variables(node.b))
        elif kind is GlobalCardinality:
            self._cardinality(node)
        elif kind is LexLessEq:
            lex.post(layout, terms.variables(node.a), terms.variables(node.b))
        elif kind is Regular:
            regular.post(layout, terms.variables(node.operands), node.arcs, node.final)
        elif kind is NoOverlap:
            no_overlap.post(layout, terms.variables(node.starts), terms.variables(node.durations))
        else:
            tasks = zip(terms.variables(node.starts), terms.variables(node.durations), terms.variables(node.demands))
            cumulative.post(layout, [*tasks], terms.variable(node.capacity))

    def _all_different(self, terms: list[Term], spare: int | None = None) -> None:
        all_different.post(self.layout, terms, spare)
        if spare is None:
            pigeonhole.post(self.layout, terms)

    def _inverse(self, a: list[int], b: list[int]) -> None:
        if len(a) != len(b):
            clause.post(self.layout, [])
        else:
            inverse.post(self.layout, a, b)
            inverse.post(self.layout, b, a)

    def _cardinality(self, node: GlobalCardinality) -> None:
        """The counts add up to at most the number of terms. If few values are free, they are counted too."""
        layout, variables = self.layout, self.terms.variables(node.counted)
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
                totals[value] = self.terms.variable(wanted)
            possible = [x for x, (least, most) in zip(variables, spans) if least <= value <= most]
            count.post(layout, [(x, EQUAL, value) for x in possible], totals[value])
        excess = Total(Counter(totals.values()), -len(variables))
        sums.require(layout, excess, "==" if counts_all else "<=", layout.true)
