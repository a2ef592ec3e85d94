"""Which variable the search takes next, and in which order it tries the values."""

import random
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, Literal

from cp_queens.modelling.containers import is_container
from cp_queens.modelling.domain import Domain
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.expressions import Scope, Variable, as_number
from cp_queens.modelling.globals.predicate import USERS_NOTE
from cp_queens.solvers.backtrack.inference import FORWARD, Network
from cp_queens.solvers.backtrack.state import Choice, State

Order = Literal["model", "input", "smallest", "lowest", "dom_wdeg"]
Ties = Literal["input", "degree"]
ValueChoice = Literal["model", "input", "descending", "split", "least_constraining"]
OrderFunction = Callable[[Sequence[Variable], Mapping[Variable, Domain]], Variable]
ValueFunction = Callable[[Variable, Mapping[Variable, Domain]], Iterable[int]]


@dataclass
class VariableOrder:
    network: Network
    phases: Sequence[tuple[Sequence[Variable], Order | OrderFunction]]
    """Variables with their order. All those of one phase are assigned before any of the next."""
    ties: Ties

    def __call__(self, state: State) -> Variable:
        assigned = len(state.assignment)
        for variables, order in self.phases:  # noqa: B007
            if assigned < len(variables):
                break
            assigned -= len(variables)
        if order == "input" and self.ties == "input":
            return variables[assigned]
        candidates = [variable for variable in variables if variable not in state.assignment]
        if callable(order):
            return _users_variable(order, Scope(candidates), state)
        scores = [self.score(state, order, variable) for variable in candidates]
        best = min(scores)
        candidates = [variable for variable, score in zip(candidates, scores) if score == best]
        return max(candidates, key=partial(self.degree, state)) if self.ties == "degree" else candidates[0]

    def score(self, state: State, order: Order, variable: Variable) -> float:
        """The variable with the least score comes first."""
        domain = state.domains[variable]
        match order:
            case "smallest":
                return len(domain)
            case "lowest":
                return min(domain)
            case "dom_wdeg":  # Boussemart and others, 2004
                return 0 if len(domain) == 1 else len(domain) / (self.weighted_degree(state, variable) or 0.001)
        return 0

    def degree(self, state: State, variable: Variable) -> int:
        """How many unassigned variables share a constraint with this one."""
        neighbours = {other for each in self.network.watchers[variable] for other in each.constraint.scope}
        return len(neighbours - state.assignment.keys() - {variable})

    def weighted_degree(self, state: State, variable: Variable) -> int:
        """Each constraint with another unassigned variable counts 1, and 1 more for each conflict that it had."""
        return sum(
            1 + state.failures[constraint]
            for constraint in self.network.constraints[variable]
            if any(other is not variable and other not in state.assignment for other in constraint.scope)
        )


@dataclass
class ValueOrder:
    network: Network
    values: Mapping[Variable, ValueChoice | ValueFunction]
    """How the values of a variable are tried, if not in input order."""
    descending: Container[object]
    """The variables whose input order is from the largest value down, because that lowers the cost."""
    chance: random.Random | None = None
    hint: Mapping[Variable, int] = field(default_factory=dict)

    def __call__(self, state: State, variable: Variable) -> Sequence[Choice]:
        how, hinted = self.values.get(variable), self.hint.get(variable)
        values: list[Any] = sorted(state.domains[variable], reverse=how == "descending" or variable in self.descending)
        if how == "split" and len(values) > 1:
            middle = (values[0] + values[-1]) // 2
            halves = sorted(v for v in values if v <= middle), sorted(v for v in values if v > middle)
            values = [half[0] if len(half) == 1 else range(half[0], half[-1] + 1) for half in halves]
        if self.chance:
            self.chance.shuffle(values)
        if callable(how):
            values = _users_values(how, variable, state)
        elif how == "least_constraining":
            values.sort(key=partial(self.values_left, state, variable), reverse=True)
        if hinted is not None:
            values.sort(key=lambda choice: hinted not in (choice if isinstance(choice, range) else [choice]))
        return values

    def values_left(self, state: State, variable: Variable, value: int) -> int:
        """How many values forward checking would leave after this choice; -1 if it would fail."""
        state.check()
        with state.trial():
            state.assign(variable, value)
            consistent = all(each.propagate(state, variable, FORWARD) for each in self.network.watchers[variable])
            return sum(map(len, state.domains.values())) if consistent else -1


class _Domains(Mapping[Variable, Domain]):
    """What a user's heuristic reads. Each domain is a copy, so the heuristic cannot change the search's own."""

    def __init__(self, domains: Mapping[Variable, Collection[int]]) -> None:
        self._domains = domains

    def __getitem__(self, variable: Variable) -> Domain:
        return Domain(variable, sorted(self._domains[as_number(variable)]))  # type: ignore[index]

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._domains)

    def __len__(self) -> int:
        return len(self._domains)


def _users_variable(function: OrderFunction, candidates: Scope, state: State) -> Variable:
    chosen = call_heuristic(function, candidates, state)
    if not isinstance(chosen, Variable) or as_number(chosen) not in candidates:
        raise InputError(f"order must return one of the unassigned variables, but it returned {chosen!r:.60}")
    return as_number(chosen)  # type: ignore[return-value]


def _users_values(function: ValueFunction, variable: Variable, state: State) -> list[int]:
    domain, given = state.domains[variable], call_heuristic(function, variable, state)
    values: list[Any] = list(islice(given, len(domain) + 1)) if is_container(given) else [given]
    if not is_container(given) or len(values) != len(domain) or not all(value in values for value in domain):
        raise InputError(f"values must give each of {sorted(domain)} once for {variable}, but it gave {values!r:.80}")
    return [int(value) for value in values]


def call_heuristic(function: Callable[..., object], subject: object, state: State) -> object:
    try:
        return function(subject, _Domains(state.domains))
    except Exception as error:
        error.add_note(f"{USERS_NOTE}the heuristic {getattr(function, '__name__', 'function')}")
        raise
