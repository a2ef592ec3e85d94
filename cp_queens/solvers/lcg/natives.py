"""The global constraints that get another form here than in `compiled`.

A clause can only name atoms. So a form with more booleans, such as one for the order of two tasks, lets the search
learn clauses that a single large propagator could not give.
"""

from itertools import combinations, permutations

import numpy as np

from cp_queens.flat.natives import Natives
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.routes import Routes
from cp_queens.solvers.compiled import natives, sums
from cp_queens.solvers.compiled.engine.layout import Layout, Term
from cp_queens.solvers.compiled.engine.literals import ABOVE, AT_MOST, Literal, negation
from cp_queens.solvers.compiled.propagators import all_different, circuit, clause, cumulative, matching, table
from cp_queens.solvers.compiled.sums import Total
from cp_queens.solvers.compiled.translation import Network

MAX_ORDERED = 64
"""More tasks on one machine get no boolean for each pair."""
MAX_VALUE_CLAUSES = 300
"""More terms of a permutation get no clause for each value."""
NATIVES = Natives(natives.NATIVES)


@NATIVES.form(AllDifferent)
def _all_different(to: Network, node: AllDifferent) -> None:
    terms = [to.terms.with_offset(term) for term in node.operands]
    all_different.post(to.layout, terms, node.except_)
    if node.except_ is None:
        _count_values(to.layout, terms)


def _count_values(layout: Layout, terms: list[Term]) -> None:
    """Different terms need as many values. If there is none to spare, some term takes each value."""
    first = min([layout.bounds(x)[0] + offset for x, offset in terms], default=0)
    last = max([layout.bounds(x)[1] + offset for x, offset in terms], default=0)
    if last - first + 1 < len(terms):
        clause.post(layout, [])
        return
    if len(terms) > 3 and last - first < min(64, 2 * len(terms)):
        matching.post(layout, terms, first)
    if last - first + 1 == len(terms) <= MAX_VALUE_CLAUSES:
        for value in range(first, last + 1):
            clause.post(layout, [layout.equality(x, value - offset) for x, offset in terms])


@NATIVES.form(Circuit, when=lambda node: not node.optional)
def _circuit(to: Network, node: Circuit) -> None:
    to.layout.allow_holes(to.terms.with_offset(term)[0] for term in node.operands)
    successors = to.terms.variables(node.operands)
    for x in successors:
        clause.post(to.layout, [(x, ABOVE, -1)])
        clause.post(to.layout, [(x, AT_MOST, len(successors) - 1)])
    circuit.post(to.layout, successors)
    all_different.post(to.layout, terms := [(x, 0) for x in successors], None)
    _count_values(to.layout, terms)


@NATIVES.form(Routes, when=lambda node: node.node_count > 1)
def _routes(to: Network, node: Routes) -> None:
    """The load rises along each arc to a customer, so every cycle has the depot (Miller, Tucker and Zemlin, 1960)."""
    layout, customers = to.layout, range(1, node.node_count)
    rows, demands, capacity = node.parts(node.operands)
    arcs = [[(x, ABOVE, 0) for x in to.terms.variables(row)] for row in rows]
    amounts, limit = to.terms.variables(demands), to.terms.variable(capacity)
    for i, amount in enumerate(amounts):
        clause.post(layout, [negation(arcs[i][i])])
        clause.post(layout, [(amount, ABOVE, -1)])
    for line in (line for i in customers for line in (arcs[i], [row[i] for row in arcs])):
        sums.require(layout, sums.total_of(layout, [(x, 1) for x, _, _ in line], -1), "==", layout.true)
    to.choices += ([x for x, _, _ in arcs[i]] for i in customers)
    most = max(layout.bounds(limit)[1], 0)
    loads = _rising_along(layout, arcs, amounts, most)
    for load in loads:
        sums.require(layout, sums.total_of(layout, [(load, 1), (limit, -1)], 0), "<=", layout.true)
    if most > 10 * len(arcs) * min(layout.bounds(amount)[0] for amount in amounts[1:]) or not most:
        # On a cycle without the depot, such small demands would need very many steps to pass the capacity.
        _rising_along(layout, arcs, [layout.constant(1)] * len(arcs), len(customers))


def _rising_along(layout: Layout, arcs: list[list[Literal]], amounts: list[int], most: int) -> list[int]:
    """A variable for each customer. It is at least the sum of the amounts on the route up to that customer."""
    totals = {node: layout.variable(0, most) for node in range(1, len(arcs))}
    for node, total in totals.items():
        sums.require(layout, sums.total_of(layout, [(amounts[node], 1), (total, -1)], 0), "<=", layout.true)
    for i, j in permutations(totals, 2):
        layout.deadline.check()
        sums.require(
            layout, sums.total_of(layout, [(totals[i], 1), (amounts[j], 1), (totals[j], -1)], 0), "<=", arcs[i][j]
        )
    return list(totals.values())


@NATIVES.form(Inverse, when=lambda node: len(node.a) == len(node.b) <= MAX_VALUE_CLAUSES)
def _inverse(to: Network, node: Inverse) -> None:
    layout, size = to.layout, len(node.a)
    a, b = ([to.terms.with_offset(term) for term in side] for side in (node.a, node.b))
    layout.allow_holes(x for x, _ in a + b)
    for x, offset in a + b:
        clause.post(layout, [(x, ABOVE, -1 - offset)])
        clause.post(layout, [(x, AT_MOST, size - 1 - offset)])
    for i, (x, x_offset) in enumerate(a):
        layout.deadline.check()
        for j, (y, y_offset) in enumerate(b):
            there, back = layout.equality(x, j - x_offset), layout.equality(y, i - y_offset)
            clause.post(layout, [negation(there), back])
            clause.post(layout, [there, negation(back)])
    if 3 < size <= 64:
        matching.post(layout, a, 0)


@NATIVES.form(Regular, when=lambda node: all(abs(value) < 2**60 for _, value, _ in node.arcs))
def _regular(to: Network, node: Regular) -> None:
    """A variable holds the state after each term, and a table joins it to the state before."""
    layout, arcs = to.layout, np.array(node.arcs, dtype=np.int64).reshape(-1, 3)
    variables, layers, states = to.terms.variables(node.operands), [], np.array([0])
    for low, high in map(layout.bounds, variables):
        layers.append(arcs[np.isin(arcs[:, 0], states) & (low <= arcs[:, 1]) & (arcs[:, 1] <= high)])
        states = layers[-1][:, 2]
    states = np.intersect1d(states, sorted(node.final)).astype(np.int64)
    if not len(states):
        clause.post(layout, [])
        return
    after = to.terms.among(states.tolist())
    for x, rows in zip(reversed(variables), reversed(layers)):
        rows = rows[np.isin(rows[:, 2], states)]
        states = np.unique(rows[:, 0])
        before = to.terms.among(states.tolist())
        table.post(layout, layout.true, [before, x, after], rows)
        after = before


@NATIVES.form(NoOverlap, when=lambda node: node.setups is None)
def _no_overlap(to: Network, node: NoOverlap) -> None:
    """An absent task has the duration 0."""
    layout, durations = to.layout, to.variables(node.if_present(node.durations))
    if len(durations) > MAX_ORDERED:
        one = layout.constant(1)
        cumulative.post(
            layout, [(x, length, one) for x, length in zip(to.terms.variables(node.starts), durations)], one
        )
        return
    for duration in durations:
        clause.post(layout, [(duration, ABOVE, -1)])
    for one_task, other in combinations(zip(map(to.terms.with_offset, node.starts), durations), 2):
        layout.deadline.check()
        _order(layout, one_task, other)


def _order(layout: Layout, one: tuple[Term, int], other: tuple[Term, int]) -> None:
    """One task ends before the other starts, unless one of them takes no time."""
    overlaps = _overlap(layout, one, other), _overlap(layout, other, one)
    if any(sums.span_of(layout, overlap)[1] <= 0 for overlap in overlaps):
        return
    idle: list[Literal] = [(duration, AT_MOST, 0) for _, duration in (one, other) if layout.bounds(duration)[0] <= 0]
    comes_first = sums.new_flag(layout)
    comes_last = sums.new_flag(layout) if idle else negation(comes_first)
    sums.require(layout, overlaps[0], "<=", comes_first)
    sums.require(layout, overlaps[1], "<=", comes_last)
    if idle:
        clause.post(layout, [comes_first, comes_last, *idle])
    ((x, x_offset), _), ((y, y_offset), _) = one, other
    layout.note_order(comes_first, x, x_offset - y_offset, y)
    layout.note_order(comes_last, y, y_offset - x_offset, x)


def _overlap(layout: Layout, earlier: tuple[Term, int], later: tuple[Term, int]) -> Total:
    """The end of one task minus the start of another."""
    ((start, offset), duration), ((next_start, next_offset), _) = earlier, later
    return sums.total_of(layout, [(start, 1), (duration, 1), (next_start, -1)], offset - next_offset)
