"""`encoding=auto`: chooses an encoding for each variable, from its size and from how the model uses it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Literal

from cp_queens.flat.model import FlatModel
from cp_queens.modelling.expressions import Comparison, Expression, Not, Product, Quotient, Remainder, Sum, Variable
from cp_queens.modelling.functions import Max, Min
from cp_queens.modelling.linear import LinearConstraint
from cp_queens.solvers.sat.cnf import PAIRWISE_UP_TO
from cp_queens.solvers.sat.integers import Kind

MAX_DIRECT = 2048
MAX_ORDER = 4096
"""A variable with more values than these is in the log encoding."""
MAX_ORDER_CLAUSES = 2_000_000
MAX_ORDER_LITERALS = 200_000
"""Past these totals, the widest variables get the log encoding in place of the order encoding."""
MAX_PARTIAL_SUMS = 30_000

Use = Literal["values", "bounds", "sums", "products"]
LinearForm = Callable[[Comparison], LinearConstraint]


def choose(flat: FlatModel, linear_form: LinearForm) -> dict[Variable, Kind]:
    uses = _uses(flat, linear_form)
    kinds = {x: _kind(len(domain), uses[x]) for x, domain in flat.domains.items()}
    clauses = literals = 0
    for size, _, x in sorted((len(flat.domains[x]), x.index, x) for x in kinds if kinds[x] == "order"):
        literals += size - 1
        clauses += size * uses[x].total() // 2  # a comparison has two variables, and a clause for each value of one
        if size > PAIRWISE_UP_TO and (clauses > MAX_ORDER_CLAUSES or literals > MAX_ORDER_LITERALS):
            kinds[x] = "log"
    return kinds


def _kind(size: int, uses: Counter[Use]) -> Kind:
    if size <= PAIRWISE_UP_TO:
        return "direct" if uses["values"] or uses["products"] or not uses else "order"
    if uses["bounds"]:
        return "order" if size <= MAX_ORDER else "log"
    return "direct" if uses["values"] and size <= MAX_DIRECT else "log"


def _uses(flat: FlatModel, linear_form: LinearForm) -> dict[Expression, Counter[Use]]:
    """How often each node is used in each way. A node comes before its operands, so a sum can hand its uses down."""
    uses: dict[Expression, Counter[Use]] = defaultdict(Counter)
    if flat.cost is not None:
        uses[flat.cost]["sums" if isinstance(flat.cost, Sum) and len(flat.cost.operands) > 2 else "bounds"] += 1
    posted = [each.operands[0] if isinstance(each, Not) else each for _, _, each in flat.constraints]
    for node in [*posted, *reversed(flat.definitions)]:
        terms: Iterable[Expression] = node.operands
        use: Use = "values"
        match node:
            case Sum():
                for term in terms if node in uses else ():
                    uses[term] += uses[node]
                continue
            case Comparison():
                terms = linear_form(node).weights
                use = _use_in(linear_form(node), flat)
            case Max() | Min():
                use = "bounds"
            case Product() | Quotient() | Remainder():
                use = "products"
        for term in terms:
            uses[term][use] += 1
    return uses


def _use_in(comparison: LinearConstraint, flat: FlatModel) -> Use:
    if len(comparison.weights) <= 2:
        return "values" if comparison.low == comparison.high else "bounds"
    sizes = sorted(high - low + 1 for low, high in map(flat.bounds.__getitem__, comparison.weights))
    return "bounds" if len(sizes) <= 4 and math.prod(sizes[:-1]) <= MAX_PARTIAL_SUMS else "sums"
