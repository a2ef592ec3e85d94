"""A model as an integer linear program."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from cp_queens.flat.natives import Natives
from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity, counted
from cp_queens.solvers.driver.linear import FALSE, TRUE, Linear, combined, how_many, weighted
from cp_queens.solvers.driver.translation import Arcs, Comments
from cp_queens.solvers.mip.lp import lp_file, row_text, sum_text
from cp_queens.solvers.mip.rows import MAX_NUMBER, Row, Rows, require_safe, row_of

MAX_COST = 100 * MAX_NUMBER
MAX_LISTED_VALUES = 16
"""To forbid solutions, an integer column with more values than this gets binary digits, and not a column for each."""
MAX_MOMENTS = 1000
"""Over a longer time, a `Cumulative` is checked only at the start of each task."""


class LinearProgram(Rows):
    natives = Natives(Rows.natives)

    def __init__(self, model: Model, check: Callable[[], object], *, simplify: bool, once: bool = False) -> None:
        self._steps: dict[Expression, tuple[int, list[int]]] = {}
        """For the start of a task: its earliest time, and from then on the literal that says that it has started."""
        self._digits: dict[Variable, Linear] = {}
        super().__init__(model, check, simplify=simplify, once=once)

    @natives.form(Cumulative, when=Cumulative.has_fixed_amounts)
    def _time_indexed(self, constraint: Cumulative) -> None:
        """A row for each moment. A task runs at t if it has started by t, and had not started by t - duration."""
        tasks, capacity = self.tasks(constraint)
        spans = [self.span(self.number(start)) for start, _, _ in tasks]
        moments = range(min((low for low, _ in spans), default=0), max((high for _, high in spans), default=-1) + 1)
        if moments.stop - moments.start > MAX_MOMENTS:
            return self.decompose(constraint)
        for moment in moments:
            load = []
            for start, lasts, demand in tasks:
                load += [(demand, self._by(start, moment)), (-demand, self._by(start, moment - lasts))]
            self.post(weighted(load), None, capacity)

    def _by(self, start: Expression, moment: int) -> int:
        """The literal of `start <= moment`. Those of one start are made together, and need no big M."""
        if start not in self._steps:
            low, high = self.span(self.number(start))
            steps = [self.boolean() for _ in range(low, high)]
            for earlier, later in pairwise(steps):
                self.clause([-earlier, later])
            self.post(self.number(start) + how_many(steps), high, high)
            self._steps[start] = low, [*steps, TRUE]
        low, steps = self._steps[start]
        return FALSE if moment < low else steps[min(moment - low, len(steps) - 1)]

    @natives.form(Regular)
    def _path(self, automaton: Regular) -> None:
        """One unit flows from the start to an accepting state, through a copy of the states for each term."""
        terms = automaton.operands
        require_small(automaton, len(terms) * len(automaton.arcs))
        if not terms or not all(map(self.has_few_values, terms)):
            return self.decompose(automaton)
        useful = [automaton.final]  # for each step from the last, the states from which the automaton can accept
        for _ in terms[1:]:
            useful.append({state for state, _, following in automaton.arcs if following in useful[-1]})
        arriving = {0: Linear({}, 1)}
        for term, targets in zip(terms, reversed(useful)):
            values = self.cases(term)
            leaving, entering, reading = defaultdict(list), defaultdict(list), defaultdict(list)
            for state, value, following in automaton.arcs:
                if state in arriving and value in values and following in targets:
                    arc = self.boolean()
                    leaving[state].append(arc)
                    entering[following].append(arc)
                    reading[value].append(arc)
            for state, flow in arriving.items():
                self.equate(flow, how_many(leaving[state]))
            self.match_cases(term, reading)
            arriving = {state: how_many(arcs) for state, arcs in entering.items()}

    def forbid_subtours(self, nodes: int, arcs: Arcs) -> None:
        """Node 0 sends one unit to each other node, along the steps that are taken (Gavish and Graves)."""
        kept: dict[int, list[tuple[int, Linear]]] = {node: [] for node in range(nodes)}
        for (tail, head), step in arcs.items():
            if head:
                flow = self._flow(nodes - 2, step) if tail else weighted([(nodes - 1, step)])
                kept[head].append((1, flow))
                kept[tail].append((-1, flow))
            if tail < head and (head, tail) in arcs:  # this is implied, and tightens the relaxation
                self.at_most_one([step, arcs[head, tail]])
        for node in range(1, nodes):
            self.post(combined(kept[node]), 1, 1)

    def _flow(self, most: int, step: int) -> Linear:
        flow = self.new_number(0, most)
        self.post(flow, None, 0, [-step])
        return flow

    def price(self, term: Expression, weight: int) -> Linear:
        """A linear relaxation needs no steps: it sees the price of each value."""
        return self.number(term) * weight

    def write_objective(self) -> None:
        require_safe("a coefficient of the objective", list(self.cost.weights.values()))
        require_safe("the objective", self.span(Linear(self.cost.weights)), MAX_COST)

    def distinguish(self, shown: Sequence[Variable]) -> None:
        """Only a row over booleans can forbid one solution and no other."""
        for x in shown:
            domain = self.flat.domains[x]
            if x in self.by_value or len(domain) <= MAX_LISTED_VALUES:
                self.values(x)
            else:
                with self.part(x.declaration):
                    self._digits[x] = self.bits(domain[0], domain[-1])
                    self.equate(self.number(x), self._digits[x])

    def unlike(self, shown: Sequence[Variable], row: Sequence[int]) -> tuple[Any, ...]:
        same = [self.by_value[x][row[x.index]] for x in shown if x in self.by_value]
        for x, digits in self._digits.items():
            same += [atom if (row[x.index] - digits.constant) & w else -atom for atom, w in digits.weights.items()]
        return tuple(row_of(how_many(same), None, len(same) - 1))

    def between(self, x: Variable, low: int, high: int) -> list[Any]:
        if x not in self.by_value:
            return [tuple(row_of(self.numbers[x], low, high))]
        inside = how_many(literal for value, literal in self.by_value[x].items() if low <= value <= high)
        return [tuple(row_of(inside, 1, 1))]

    def problem(self) -> object:
        rows = [tuple(row) for rows in self.parts.values() for row in rows]
        answers = [(each.weights, each.constant) for each in map(self.held, self.flat.domains)]
        return self.spans, rows, (self.cost.weights, self.cost.constant), answers

    def sizes(self) -> dict[str, int]:
        return {"variables": len(self.names) - 2, **super().sizes()}

    def text(self, statement: Row) -> str:
        return row_text(statement, self.names)

    def remark_on(self, variables: Sequence[Variable], brevity: Brevity) -> str:
        binary = {abs(literal) for x in variables for literal in self.by_value.get(x, {}).values()}
        general = [atom for x in variables for atom in self.numbers.get(x, Linear()).weights if atom in self.integers]
        bounds = brevity.join(["{} in {}..{}".format(self.names[atom], *self.spans[atom]) for atom in general])
        kinds = [counted(len(binary), "binary column"), f"{counted(len(general), 'integer column')}: {bounds}"]
        return " and ".join(kind for kind, columns in zip(kinds, (binary, general)) if columns)

    def remark_on_objective(self) -> str:
        return f"minimize {sum_text(self.cost.weights, self.names)}"

    def file(self, comments: Comments, remarks: Sequence[str], shown: Sequence[Variable]) -> Iterator[str]:
        return lp_file(self, comments, remarks)
