"""Gives each term of a model its encoded integer."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence

from cp_queens.flat.auxiliary import helper_variable
from cp_queens.flat.bounds import Bounds
from cp_queens.flat.views import as_view
from cp_queens.modelling.expressions import Abs, Constant, Constraint, Expression, Product, Quotient, Remainder, Sum
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.linear import linear
from cp_queens.solvers.sat.circuits import adder_clauses, at_least
from cp_queens.solvers.sat.cnf import GATE_CLAUSES, TRUE
from cp_queens.solvers.sat.integers import NEW, Direct, Integer, Log, Order, digit_count, positive, truth_value
from cp_queens.solvers.sat.relations import Relations
from cp_queens.solvers.sat.sums import add_amounts

MAX_PAIRS = 40_000
"""An operation on more pairs of values than this is done in binary."""

Operation = Callable[[int, int], int]
OPERATIONS: dict[type, Operation] = {Product: operator.mul, Quotient: operator.floordiv, Remainder: operator.mod}


class EncodedTerms(dict[Expression, Integer]):
    """`terms[node]` encodes the node on first use. `encode(constraint, output)` is that of the `Encoding`."""

    def __init__(self, relations: Relations, bounds: Bounds, encode: Callable[[Expression, int | None], int]) -> None:
        self.cnf, self.relations, self.bounds, self.encode = relations.cnf, relations, bounds, encode

    def __missing__(self, node: Expression) -> Integer:
        if isinstance(node, Constant):
            self[node] = Order(self.cnf, [(node.value, TRUE)])
        elif isinstance(node, Constraint):
            self[node] = truth_value(self.cnf, self.encode(node, None))
        elif isinstance(node, Sum):
            self[node] = self._sum(node)
        else:
            operands = [self[term] for term in node.operands]
            is_unary = self.relations.encoding != "log" and all(term.kind != "log" for term in operands)
            self[node] = (is_unary and self._unary(node, operands)) or self._binary(node, operands)
        return self[node]

    def _sum(self, node: Sum) -> Integer:
        if view := as_view(node):
            return self[view.term].times(view.scale, view.offset)
        weights, constant = linear(node)
        if not weights:
            return self[Constant(constant)]
        terms = tuple(self[term].times(weight) for term, weight in weights.items())
        total = (self.relations.by_value(terms) and self._fold(operator.add, terms)) or self.relations.sums.total(terms)
        return total.times(1, constant) if total else self._log(node, *self.relations.sums.digits(terms), constant)

    def product_clauses(self, left: Integer, right: Integer) -> int:
        """The fewest clauses of a product: one for each pair of values, or else a long multiplication."""
        if (pairs := left.size * right.size) <= MAX_PAIRS and "log" not in (left.kind, right.kind):
            return pairs
        a, b = digit_count(left.size), digit_count(right.size)
        return GATE_CLAUSES * a * b + adder_clauses(a * b, a + b + 1)

    # With a literal for each value or bound

    def _unary(self, node: Expression, operands: list[Integer]) -> Integer | None:
        match node:
            case Max():
                return self._max(operands)
            case Min():
                return self._max([term.times(-1) for term in operands]).times(-1)
            case Abs():
                return self._outcomes([(abs(v), TRUE, literal) for v, literal in operands[0].by_value.items()])
            case Element():
                *items, index = operands
                chosen = [(at, items[i].by_value) for i, at in index.by_value.items() if 0 <= i < len(items)]
                return self._outcomes([(v, at, literal) for at, item in chosen for v, literal in item.items()])
        return self._fold(OPERATIONS[type(node)], operands)

    def _max(self, terms: list[Integer]) -> Integer:
        """The maximum reaches a value when one of the terms does."""
        least, ladders = max(term.low for term in terms), [term.ladder for term in terms]
        values = sorted({value for term in terms for value in term.values if value >= least})
        return Order(self.cnf, [(v, self.cnf.any([at_least(ladder, v) for ladder in ladders])) for v in values])

    def _fold(self, operation: Operation, terms: Sequence[Integer]) -> Integer | None:
        """Apply the operation to each pair of values, if there are few."""
        values, pairs = set(terms[0].values), 0
        for term in terms[1:]:
            pairs += len(values) * term.size if min(len(values), term.size) > 1 else 0
            if pairs > MAX_PAIRS:
                return None
            values = {operation(a, b) for a in values for b in _right_operands(operation, term)}
        result = terms[0]
        for term in terms[1:]:
            right = [(b, term.by_value[b]) for b in _right_operands(operation, term)]
            result = self._outcomes([(operation(a, b), p, q) for a, p in result.by_value.items() for b, q in right])
        return result

    def _outcomes(self, cases: list[tuple[int, int, int]]) -> Integer:
        """A new integer, from cases (value, p, q) of which exactly one has both p and q true."""
        ways: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for value, p, q in sorted(cases, key=operator.itemgetter(0)):
            ways[value].append((p, q))
        if all(TRUE in (p, q) for _, p, q in cases):
            return Direct(self.cnf, {v: self.cnf.any(q if p == TRUE else p for p, q in ways[v]) for v in ways})
        result = {value: self.cnf.new() for value in ways}
        for value, literal in result.items():
            partners: dict[int, list[int]] = defaultdict(list)
            for p, q in ways[value]:
                partners[p].append(q)
            self.cnf.extend([[-p, -q, literal] for p, q in ways[value]])
            self.cnf.extend([[-literal, *partners], *([-literal, -p, *fitting] for p, fitting in partners.items())])
        return Direct(self.cnf, result)

    # In binary

    def _binary(self, node: Expression, operands: list[Integer]) -> Integer:
        if isinstance(node, Product):  # long multiplication
            (a, xs), (b, ys) = (term.binary for term in operands)
            amounts = [(x * y, self.cnf.all([p, q])) for x, p in xs for y, q in ys]
            amounts += [(b * x, p) for x, p in xs] + [(a * y, q) for y, q in ys]
            return self._log(node, *add_amounts(self.cnf, [positive(a * b, amounts)]))
        helper, equations = helper_variable(node, self.bounds)
        self[helper] = NEW["log"](self.cnf, helper.domain)
        self[helper].restrict()
        for equation in equations:
            self.encode(equation, TRUE)
        return self[helper]

    def _log(self, node: Expression, base: int, digits: list[int], constant: int = 0) -> Integer:
        low, high = self.bounds[node]
        return Log(self.cnf, range(low, high + 1), digits, base + constant)


def _right_operands(operation: Operation, right: Integer) -> list[int]:
    """A core divisor is never 0, though it may have a literal for it."""
    return [b for b in right.values if b or operation not in (operator.floordiv, operator.mod)]
