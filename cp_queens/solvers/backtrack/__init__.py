"""The reference backtracker. Read `search.py` first."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.linear import LinearConstraint, linear
from cp_queens.modelling.model import Model
from cp_queens.propagators import propagators_for
from cp_queens.propagators.base import Propagator
from cp_queens.propagators.intervals import Intervals
from cp_queens.propagators.linear import LinearBounds
from cp_queens.solvers.backtrack.heuristics import Order, Ties, ValueChoice, ValueOrder, VariableOrder
from cp_queens.solvers.backtrack.inference import SCHEDULES, Inference, Network
from cp_queens.solvers.backtrack.search import Search
from cp_queens.solvers.backtrack.state import Listener, State
from cp_queens.solvers.contract import Solver, Values
from cp_queens.solvers.cubes import variables_of
from cp_queens.solvers.limits import value_count
from cp_queens.solvers.options import validate
from cp_queens.solvers.running.deadline import Deadline

MAX_VALUES = 4_000_000


@dataclass(frozen=True)
class Backtrack(Solver):
    """The reference: backtracking in plain Python. By default, solutions come in lexicographic order."""

    name = "backtrack"
    inference: Inference = field(default="forward", metadata={"help": "what is done after each assignment"})
    order: Order = field(default="input", metadata={"help": "the next variable: the first, or smallest domain"})
    ties: Ties = field(default="input", metadata={"help": "degree: prefer the most unassigned neighbours"})
    values: ValueChoice = field(default="input", metadata={"help": "rising, or those that remove least first"})

    def __post_init__(self) -> None:
        validate(self)

    def admit(self, model: Model) -> None:
        if (size := value_count(model)) > MAX_VALUES:
            raise LimitError(f"its domains hold {size:,} values in all, and the limit is {MAX_VALUES:,}")

    def prepare(
        self,
        model: Model,
        deadline: Deadline,
        listener: Listener | None = None,
        *,
        names: Sequence[str] | None = None,
        seed: int | None = None,
    ) -> Search:
        """A search that has not begun. With an objective, its last propagator is the ceiling on the cost."""
        with deadline.timing("translation"):
            state, schedule = State(model.variables, deadline.check, listener), SCHEDULES[self.inference]
            intervals, propagators = Intervals(state), list[Propagator]()
            for constraint in model.without_objective().constraints:
                deadline.check()
                propagators += propagators_for(constraint, intervals, schedule)
            weights = {} if model.cost is None else linear(model.cost).weights
            if model.objective is not None:
                ceiling = LinearBounds(model.objective, LinearConstraint(weights, -math.inf, math.inf), intervals)
                ceiling.scope = model.variables  # it must hear of every assignment, because the ceiling moves
                propagators.append(ceiling)
            network = Network(state, propagators, schedule)
        shown = model.variables if names is None else variables_of(model, names)
        variables = list(dict.fromkeys([*shown, *model.variables]))
        descending = {x for x, weight in weights.items() if isinstance(x, Variable) and weight < 0}
        return Search(
            state,
            network,
            VariableOrder(network, self.order, self.ties, variables, len(shown)),
            ValueOrder(network, self.values, descending, None if seed is None else random.Random(seed), model.hint),
            len(shown),
        )

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return _run(self.prepare(model, deadline), deadline)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Values | None:
        return next(_run(self.prepare(model, deadline, seed=seed), deadline), None)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        return _run(self.prepare(model, deadline, names=names), deadline)

    def improve(self, model: Model, deadline: Deadline, listener: Listener | None = None) -> Iterator[Values]:
        """Branch and bound: one search, in which each solution lowers the ceiling on the cost."""
        search, cost = self.prepare(model, deadline, listener), model.cost
        ceiling = search.network.propagators[-1]
        assert cost is not None and isinstance(ceiling, LinearBounds)
        constant = linear(cost).constant
        deadline.statistics.bound = ceiling.totals[0] + constant
        for values in _run(search, deadline):
            if (total := model.solution(values)[cost] - constant) <= ceiling.high:
                yield values
                ceiling.high = total - 1


def _run(search: Search, deadline: Deadline) -> Iterator[Values]:
    state = search.state
    try:
        for assignment in search.solutions():
            yield [assignment[variable] for variable in state.domains]
    finally:
        deadline.tally(nodes=state.nodes, backtracks=state.backtracks, checks=state.checks)
