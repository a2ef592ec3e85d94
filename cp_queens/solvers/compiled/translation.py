"""Turns a flat model into the variables and propagators of a store."""

from collections.abc import Iterable, Sequence
from typing import Any

from cp_queens.flat.model import FlatModel, Posted
from cp_queens.flat.natives import Natives
from cp_queens.flat.simplify.polarity import Direction
from cp_queens.modelling.expressions import (
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Not,
    Variable,
    Xor,
    kind_of,
)
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.linear import OPPOSITES
from cp_queens.solvers.compiled import sums
from cp_queens.solvers.compiled.choices import with_lookups
from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.literals import Literal, negation
from cp_queens.solvers.compiled.propagators import clause
from cp_queens.solvers.compiled.sums import Total
from cp_queens.solvers.compiled.terms import TermVariables


class Network:
    """Raises `LimitError` if the model does not fit."""

    def __init__(self, flat: FlatModel, layout: Layout, natives: Natives) -> None:
        self.flat, self.layout, self._natives = flat, layout, natives
        below_cost = set(() if flat.cost is None else flat.cost.nodes())  # these are exact, so that the cost is
        self.terms = TermVariables(layout, lambda node: Direction.BOTH if node in below_cost else flat.direction(node))
        self._known: set[Expression] = set()
        self.choices: list[list[int]] = []
        """Lists of booleans of which exactly one is true. A native form notes them here, for the cost."""
        self.declared = [self.terms.declare(variable, domain) for variable, domain in flat.domains.items()]
        self.add(flat.constraints)
        self.cost = layout.zero
        """A variable whose least value, in a solution, is the cost."""
        self.aim()

    def add(self, constraints: Iterable[Posted]) -> None:
        for _, definitions, constraint in constraints:
            self._define_each(definitions)
            self.layout.deadline.check()
            self._post(constraint)

    def aim(self) -> None:
        """Make a variable for the present cost of the flat model."""
        flat, layout = self.flat, self.layout
        if flat.cost is not None:
            self._define_each(flat.cost_definitions)
            total = with_lookups(layout, self.terms.total([(flat.cost, 1)]), self.choices)
            low, high = sums.span_of(layout, total)
            self.cost = layout.variable(min(max(low, flat.least_cost), high), high)
            sums.require(layout, Total({**total.weights, self.cost: -1}, total.constant), "<=", layout.true)

    def literal(self, constraint: Constraint) -> Literal:
        """A literal that is true exactly when a constraint holds. The constraint is not required."""
        definitions, core = self.flat.later(constraint)
        self._define_each(definitions)
        self._define(core)
        return self.terms.literal(core)

    def variables(self, terms: Sequence[Expression]) -> list[int]:
        """For terms that a native form builds over the terms of its constraint."""
        for term in terms:
            self._define(term)
        return self.terms.variables(terms)

    def require(self, constraint: Expression) -> None:
        for term in constraint.operands:
            self._define(term)
        self._post(constraint)

    def _define(self, root: Expression) -> None:
        def is_known(node: Expression) -> bool:
            return isinstance(node, Variable | Constant) or node in self._known

        self._define_each(() if is_known(root) else bottom_up(root, is_known))

    def _define_each(self, nodes: Iterable[Expression]) -> None:
        for node in nodes:
            if node not in self._known:
                self.layout.deadline.check()
                self.terms.define(node)
                self._known.add(node)

    def _post(self, constraint: Expression) -> None:
        layout, terms, holds = self.layout, self.terms, kind_of(constraint) is not Not
        node: Any = constraint if holds else constraint.operands[0]
        kind, truth = kind_of(node), layout.true if holds else negation(layout.true)
        if kind is Comparison:
            symbol = node.symbol if holds else OPPOSITES[node.symbol]
            sums.require(layout, terms.difference(node), symbol, layout.true)
        elif kind is AnyOf or kind is AllOf:
            literals = [terms.literal(term) for term in node.operands]
            clause.post(layout, literals if holds else [*map(negation, literals)])
        elif isinstance(node, Variable):
            clause.post(layout, [terms.literal(node) if holds else negation(terms.literal(node))])
        elif kind is Xor:
            clause.post(layout, [terms.parity(node) if holds else negation(terms.parity(node))])
        elif kind is Table:
            terms.post_table(node, truth)
        else:
            self._natives.post(self, node)
