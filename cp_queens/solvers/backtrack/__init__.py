"""The reference backtracker. Read `search.py` first."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, Constraint, Variable, as_constraint
from cp_queens.modelling.model import Model
from cp_queens.solvers.backtrack import packed
from cp_queens.solvers.backtrack.propagators import Distinct, DistinctOffsets, Propagator, offsets_of
from cp_queens.solvers.backtrack.search import Inference, Order, Search, Ties, ValueOrder
from cp_queens.solvers.backtrack.state import Listener, State
from cp_queens.solvers.backtrack.sums import Bounds, as_window
from cp_queens.solvers.bounds import Window, linear
from cp_queens.solvers.contract import Solver, Values
from cp_queens.solvers.core import value_count
from cp_queens.solvers.cubes import variables_of
from cp_queens.solvers.lowering import Lowering, is_all_different, is_builtin
from cp_queens.solvers.options import validate
from cp_queens.solvers.running.deadline import Deadline

MAX_VALUES = 4_000_000


def propagators_for(constraint: Constraint, lowering: Lowering) -> list[Propagator]:
    if is_all_different(constraint):
        offsets = offsets_of(constraint.operands)
        fixed = [term.evaluate({}) for term in constraint.operands if not term.scope]
        if offsets:
            return [DistinctOffsets(constraint, offsets)]
        if len(constraint.scope) > 1 and None not in fixed and len(set(fixed)) == len(fixed):
            return [Distinct(constraint)]
        return [Propagator(constraint)]
    if isinstance(constraint, AllOf) and is_builtin(constraint):
        return [each for part in constraint.operands for each in propagators_for(as_constraint(part), lowering)]
    parts = lowering.conjuncts(constraint) if len(constraint.scope) > 2 else ()
    return [*(Bounds(constraint, as_window(part)) for part in parts), Propagator(constraint)]


@dataclass(frozen=True)
class Backtrack(Solver):
    """The reference: backtracking in plain Python. By default, solutions come in lexicographic order."""

    name = "backtrack"
    inference: Inference = field(default="forward", metadata={"help": "what is done after each assignment"})
    order: Order = field(default="input", metadata={"help": "the next variable: the first, or smallest domain"})
    ties: Ties = field(default="input", metadata={"help": "degree: prefer the most unassigned neighbours"})
    values: ValueOrder = field(default="input", metadata={"help": "rising, or those that remove least first"})

    def __post_init__(self) -> None:
        validate(self)

    def admit(self, model: Model) -> None:
        if (size := value_count(model)) > MAX_VALUES:
            raise LimitError(f"its domains hold {size:,} values in all, and the limit is {MAX_VALUES:,}")

    def prepare(self, model: Model, deadline: Deadline, listener: Listener | None = None, *extra: Propagator) -> Search:
        """A search of the model that has not begun."""
        with deadline.timing("translation"):
            lowering = Lowering(None, deadline)
            propagators = []
            for constraint in model.without_objective().constraints:
                deadline.check()
                propagators += propagators_for(constraint, lowering)
            state = State(model.variables, deadline, listener)
            return Search(state, [*propagators, *extra], self.inference, self.order, self.ties, self.values)

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return _run(self.prepare(model, deadline))

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        search = self.prepare(model, deadline)
        return packed.count(search) if packed.applies(search) else (1 for _ in _run(search))

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Values | None:
        search = self.prepare(model, deadline)
        search.shuffle = random.Random(seed)
        return next(_run(search), None)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        search, shown = self.prepare(model, deadline), variables_of(model, names)
        search.variables, search.shown = list(dict.fromkeys([*shown, *search.variables])), len(shown)
        return _run(search)

    def improve(self, model: Model, deadline: Deadline, listener: Listener | None = None) -> Iterator[Values]:
        """Branch and bound: one search, in which each solution lowers the ceiling on the cost."""
        cost = model.cost
        assert model.objective is not None and cost is not None
        weights, constant = linear(Lowering(None, deadline).term(cost)[0])
        ceiling = Bounds(model.objective, Window(weights, -math.inf, math.inf))
        ceiling.scope = model.variables  # it must hear of every assignment, because the ceiling moves
        search = self.prepare(model, deadline, listener, ceiling)
        search.descending = {x for x, weight in weights.items() if isinstance(x, Variable) and weight < 0}
        for values in _run(search):
            yield values
            ceiling.high = model.solution(values)[cost] - constant - 1


def _run(search: Search) -> Iterator[Values]:
    variables = list(search.state.domains)
    try:
        for assignment in search.solutions():
            yield [assignment[variable] for variable in variables]
    finally:
        search.state.deadline.tally(nodes=search.nodes, backtracks=search.backtracks, checks=search.state.checks)
