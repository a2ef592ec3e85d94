"""The reference backtracker. Read `search.py` first."""

import math
import random
import warnings
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.linear import LinearConstraint, linear
from cp_queens.modelling.model import Model
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.linear_bounds import LinearBounds
from cp_queens.propagators.registry import propagators_for
from cp_queens.propagators.terms import TermDomains
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.backtrack.backjumping import BackjumpingState
from cp_queens.solvers.backtrack.heuristics import (
    Order,
    OrderFunction,
    Ties,
    ValueChoice,
    ValueFunction,
    ValueOrder,
    VariableOrder,
)
from cp_queens.solvers.backtrack.inference import SCHEDULES, Inference, Network, WatchedNetwork
from cp_queens.solvers.backtrack.listener import Listener
from cp_queens.solvers.backtrack.search import Search
from cp_queens.solvers.backtrack.state import State
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cubes import variables_of
from cp_queens.solvers.found import Values
from cp_queens.solvers.limits import value_count
from cp_queens.solvers.options import validate

MAX_VALUES = 4_000_000


@dataclass(frozen=True)
class Backtrack(Solver):
    """The reference: backtracking in plain Python. By default, solutions come in lexicographic order."""

    name = "backtrack"
    translation = "propagators"
    inference: Inference = field(default="forward", metadata={"help": "what is done after each assignment"})
    order: Order | OrderFunction = field(
        default="model", metadata={"help": "the next variable; model follows model.branch, and is otherwise input"}
    )
    ties: Ties = field(default="input", metadata={"help": "degree: prefer the most unassigned neighbours"})
    values: ValueChoice | ValueFunction = field(
        default="model",
        metadata={"help": "the order of the values; model follows model.branch, and is otherwise input"},
    )
    alldifferent: Literal["pairs", "matching"] = field(default="pairs", metadata={"help": "how AllDifferent prunes"})
    backjump: bool = field(default=False, metadata={"help": "go back past the choices that had no part in a conflict"})
    givens: Literal["auto", "first", "in_turn"] = field(
        default="auto",
        metadata={"help": "when a variable that is fixed from the start is assigned; auto is first only in a trace"},
    )

    def __post_init__(self) -> None:
        validate(self)
        for option in ("order", "values", "alldifferent") if self.inference in ("scan", "marks") else ():
            if (value := getattr(self, option)) in ("smallest", "lowest", "split", "matching"):
                warnings.warn(
                    f"{option}={value} does nothing with inference={self.inference}, because no domain shrinks during "
                    "the search; use inference=forward or inference=arc",
                    stacklevel=3,
                )

    def schedule(self, model: Model) -> Schedule:
        """Forward checking waits for assignments, which splitting puts off. So splitting turns it into arc."""
        splits = self.inference == "forward" and "split" in self._value_orders(model).values()
        return SCHEDULES["arc" if splits else self.inference]._replace(matches=self.alldifferent == "matching")

    def _value_orders(self, model: Model) -> Mapping[Variable, ValueChoice | ValueFunction]:
        asked = {x: phase.values for phase in reversed(model.phases) for x in phase.variables}
        return asked if self.values == "model" else dict.fromkeys(model.variables, self.values)

    def _phases(
        self, model: Model, hidden: Container[Variable], givens: Collection[Variable]
    ) -> list[tuple[list[Variable], Order | OrderFunction]]:
        asked: list[tuple[Sequence[Variable], Order | OrderFunction]]
        if self.order == "model":
            asked = [*((phase.variables, phase.order) for phase in model.phases), (model.variables, "input")]
        else:
            asked = [(model.variables, self.order)]
        phases: list[tuple[list[Variable], Order | OrderFunction]] = [(list(givens), "input")] if givens else []
        taken = set(givens)
        for is_hidden, (variables, order) in product((False, True), asked):
            phases.append((fresh := [x for x in variables if (x in hidden) == is_hidden and x not in taken], order))
            taken.update(fresh)
        return phases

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
        first = listener is not None and listener.givens_first if self.givens == "auto" else self.givens == "first"
        givens = _givens(model, deadline) if first else {}
        with deadline.timing("translation"):
            domains, schedule = {x: x.domain for x in model.variables}, self.schedule(model)
            state = (BackjumpingState if self.backjump else State)(domains, deadline.check, listener)
            terms, propagators = TermDomains(state), list[Propagator]()
            for constraint in model.without_objective().constraints:
                deadline.check()
                propagators += propagators_for(constraint, terms, schedule)
            weights = {} if model.cost is None else linear(model.cost).weights
            if model.objective is not None:
                unbounded = LinearConstraint(weights, -math.inf, math.inf)
                propagators.append(ceiling := LinearBounds(model.objective, unbounded, terms))
                ceiling.scope = model.variables  # it must hear of every assignment, because the ceiling moves
            network = (WatchedNetwork if listener else Network)(state, propagators, schedule, givens)
        if schedule.repeats and self.inference != "arc":
            deadline.stats["inference"] = "arc"
        hidden = set() if names is None else set(model.variables) - set(variables_of(model, names))
        branched = {x for phase in model.phases for x in phase.variables} if self.values == "model" else set()
        descending = {x for x, weight in weights.items() if weight < 0 and x not in branched}
        chance = None if seed is None else random.Random(seed)
        return Search(
            state,
            network,
            VariableOrder(network, self._phases(model, hidden, givens), self.ties),
            ValueOrder(network, self._value_orders(model), descending, chance, model.hint),
            hidden,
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
        deadline.progress.bound = ceiling.totals[0] + constant
        for values in _run(search, deadline):
            if (total := model.solution(values)[cost] - constant) <= ceiling.high:
                yield values
                ceiling.high = total - 1


def _givens(model: Model, deadline: Deadline) -> dict[Variable, int]:
    """The variables that their own domain, or the constraints on them alone, leave one value."""
    unary = Backtrack(inference="scan").prepare(model.without_objective(), deadline)
    unary.network.start()
    return {x: min(values) for x, values in unary.state.domains.items() if len(values) == 1}


def _run(search: Search, deadline: Deadline) -> Iterator[Values]:
    state = search.state
    try:
        for assignment in search.solutions():
            yield [assignment[variable] for variable in state.domains]
    finally:
        deadline.stats.tally(nodes=state.nodes, backtracks=state.backtracks, checks=state.checks)
        deadline.stats.tally(**{"jumps": state.jumps} if isinstance(state, BackjumpingState) else {})
