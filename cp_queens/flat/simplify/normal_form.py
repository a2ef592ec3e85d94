"""The pass that rewrites each constraint in normal form, from the leaves up.

On the way, a fixed variable becomes its value, a merged variable becomes its alias, and whatever the bounds decide
becomes a constant. Equal subexpressions become one node. A constraint that is always true is removed.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence

from cp_queens.flat.form import Check, Form, Stated
from cp_queens.flat.lowering import Demand, conjuncts_of
from cp_queens.flat.simplify import functions
from cp_queens.flat.simplify.logic import all_of, any_of, odd_number_of
from cp_queens.flat.simplify.sharing import FALSE, TRUE, SharedNodes
from cp_queens.flat.simplify.sums import collected, comparison, total
from cp_queens.flat.views import as_literal, as_view
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Not,
    Product,
    Quotient,
    Remainder,
    Sum,
    Variable,
    Xor,
    kind_of,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent, is_all_different
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.graph import Fold

MAX_UNCOVERED = 100
"""A function that turns out to be a longer sum stays a node. In a chain, the sums would take quadratic space."""
MAX_FIXED_TERMS = 100
"""At most this many fixed terms are taken out of an `AllDifferent`. Each is compared with all the others."""

RULES: dict[type | None, Callable[[SharedNodes, Sequence[Expression]], Expression]] = {
    AllOf: all_of,
    AnyOf: any_of,
    Xor: odd_number_of,
    Product: functions.product,
    Quotient: functions.quotient,
    Remainder: functions.remainder,
    Abs: functions.absolute,
    Max: functions.maximum,
    Min: functions.minimum,
    Element: functions.element,
}


def normalise(form: Form, check: Check) -> Form:
    return NormalForm(form, check).rewritten()


class NormalForm(Fold[Expression]):
    """`normal[node]` has the value of the node, in the domains of the form. For a constraint it is a constraint."""

    def __init__(self, form: Form, check: Check) -> None:
        super().__init__(self._rewrite)
        self.form, self.check, self.nodes = form, check, SharedNodes(form.domains)

    def rewritten(self) -> Form:
        constraints, given = [], set[Demand]()
        for origin, constraint in self.form.constraints:
            for part in self.conjuncts(constraint, given):
                if part is FALSE:
                    return self.form.refuted(origin)
                constraints.append(Stated(origin, part))
        return Form(self.form.domains, constraints, self.form.aliases)

    def conjuncts(self, constraint: Constraint, given: set[Demand]) -> Iterator[Constraint]:
        """What a constraint that must hold becomes. The parts that are `given` already are left out."""
        for part, truth in conjuncts_of(self._required(constraint), True, given):
            yield self.nodes.literal(part, truth)

    def _required(self, constraint: Constraint) -> Expression:
        """A linear constraint stays linear, because a solver's linear relaxation leaves out clauses."""
        self.check()
        atom, truth = as_literal(constraint)
        if not isinstance(atom, Comparison):
            return self[constraint]
        left, right = atom.operands
        return self.nodes.literal(
            comparison(self.nodes, self[left], atom.symbol, self[right], stays_linear=True), truth
        )

    def _rewrite(self, node: Expression, terms: list[Expression]) -> Expression:
        result = self._by_kind(node, terms)
        low, high = self.nodes.spans[result]
        if isinstance(node, Constraint):
            return result if low < high else TRUE if low else FALSE
        if low == high:
            return self.nodes.constant(low)
        if isinstance(result, Sum) and len(result.operands) > MAX_UNCOVERED and not isinstance(node, Sum):
            return self.nodes.node(Max, [result])
        return result

    def _by_kind(self, node: Expression, terms: list[Expression]) -> Expression:
        nodes = self.nodes
        if isinstance(node, Variable):
            return self._variable(node)
        if isinstance(node, Constant):
            return nodes.constant(int(node.value))
        self.check()
        if isinstance(node, Comparison):
            return comparison(nodes, terms[0], node.symbol, terms[1])
        if isinstance(node, Sum):
            return total(nodes, collected(nodes, zip(node.weights, terms), node.constant))
        if isinstance(node, Not) and isinstance(terms[0], Constraint):
            return nodes.negation(terms[0])
        if (kind := kind_of(node)) is Table and isinstance(node, Table):
            return functions.table(nodes, node, terms)
        if kind not in RULES:
            return self._global(node, terms)
        if not isinstance(node, Constraint):
            terms = self._numbers(terms)
        return RULES[kind](nodes, terms)

    def _numbers(self, terms: Iterable[Expression]) -> list[Expression]:
        """Where a number is needed, true and false are 1 and 0."""
        return [self.nodes.constant(int(term is TRUE)) if term is TRUE or term is FALSE else term for term in terms]

    def _variable(self, x: Variable) -> Expression:
        if x not in self.form.aliases:
            return x
        view = self.form.aliases[x].view
        return total(self.nodes, collected(self.nodes, [(view.scale, view.term)], view.offset))

    def _global(self, node: Expression, terms: list[Expression]) -> Expression:
        """A global constraint keeps its kind. It stands only at the top level, so it is not shared."""
        if all(self.nodes.fixed_value(term) is not None for term in terms):
            return TRUE if node.value_given([self.nodes.spans[term][0] for term in terms]) else FALSE
        if is_all_different(node) and len(others := self._without_settled(terms)) < len(terms):
            if len(others) < 2:
                return TRUE
            node = AllDifferent(others)
        else:
            node = node.with_terms(terms)
        self.nodes.add(node, (0, 1))
        return node

    def _without_settled(self, terms: list[Expression]) -> list[Expression]:
        """The terms of an `AllDifferent`, without each fixed one whose value no other term can take."""
        fixed = [place for place, term in enumerate(terms) if self.nodes.fixed_value(term) is not None]
        settled = set()
        for place in fixed[:MAX_FIXED_TERMS]:
            value = self.nodes.spans[terms[place]][0]
            if not any(self._can_be(term, value) for other, term in enumerate(terms) if other != place):
                settled.add(place)
        return [term for place, term in enumerate(terms) if place not in settled]

    def _can_be(self, term: Expression, value: int) -> bool:
        low, high = self.nodes.spans[term]
        if not low <= value <= high:
            return False
        if (view := as_view(term)) is None or not isinstance(view.term, Variable):
            return True
        values = self.nodes.domains[view.term]
        wanted, rest = divmod(value - view.offset, view.scale)
        return not rest and values[bisect_left(values, wanted)] == wanted
