"""Where the search stands: its domains and its counters. It reports each step to a listener."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.propagators.base import Propagator
from cp_queens.propagators.store import Store

Choice = int | range
"""A value for a variable, or a part of its domain."""


class Listener:
    """Hears each step of a search. Override the steps that you care about."""

    givens_first = False
    """Whether the option `givens=auto` assigns the givens before the search, when this listener hears it."""

    def started(self, state: "State") -> None:
        """The search is about to begin. As after `tried`, inference follows. The state is for reading only."""

    def given(self, variable: Variable, value: int) -> None:
        """A variable that is fixed from the start was assigned before the search. Inference follows."""

    def tried(self, variable: Variable, value: int) -> None:
        """A value was assigned. `removed` may follow, and then `accepted` or `rejected`."""

    def split(self, variable: Variable, values: range) -> None:
        """The domain was cut down to one half. What follows is as after `tried`."""

    def revising(self, propagator: Propagator, cause: Variable | None, waiting: Sequence[Propagator]) -> None:
        """A propagator is about to react to `cause`, and the `waiting` ones after it."""

    def removed(self, variable: Variable, value: int, constraint: Expression, cause: Variable | None) -> None:
        """A constraint ruled a value out after `cause` changed, or (with None) before the search."""

    def accepted(self) -> None:
        """Inference found no conflict: this is a node."""

    def rejected(self, constraint: Expression) -> None:
        """A constraint is broken, or has emptied a domain."""

    def solved(self) -> None:
        """The node just accepted is a solution."""

    def exhausted(self, variable: Variable) -> None:
        """The variable has no value left to try, so the search backtracks."""

    def jumped(self, variable: Variable) -> None:
        """No other value of the variable could mend the conflict, so the search backtracks without trying any."""


class State(Store):
    def __init__(
        self, domains: Mapping[Variable, Collection[int]], check: Callable[[], object], listener: Listener | None = None
    ) -> None:
        super().__init__(domains, check)
        self.listener, self.on_removal = listener or Listener(), listener.removed if listener else None
        self.path: list[Variable] = []
        """The variable of each choice from the root down."""
        self.failures = Counter[Expression]()
        """How many conflicts each constraint has had."""
        self.is_pairwise = False
        """Of the propagator that is at work."""
        self.nodes = self.backtracks = self.jumps = 0

    def begin(self) -> None:
        self.nodes = 1  # the root
        self.listener.started(self)

    def visit(self) -> None:
        self.nodes += bool(self.path)
        self.listener.accepted()

    def is_complete(self) -> bool:
        return len(self.assignment) == len(self.domains)

    def solution(self) -> dict[Variable, int]:
        self.listener.solved()
        return self.assignment

    def choose(self, variable: Variable, choice: Choice) -> None:
        self.trail.append((self.path.pop, -1))
        self.path.append(variable)
        if isinstance(choice, range):
            self.restrict(variable, choice)
            self.listener.split(variable, choice)
        else:
            self.assign(variable, choice)
            self.listener.tried(variable, choice)

    def reject(self, constraint: Expression) -> None:
        self.failures[constraint] += 1
        self.listener.rejected(constraint)

    def can_jump(self) -> bool:
        """Whether the last failure would happen again under every other choice at this node."""
        return False

    def go_back(self, variable: Variable, jumped: bool) -> None:
        self.backtracks += bool(self.path)
        (self.listener.jumped if jumped else self.listener.exhausted)(variable)

    @contextmanager
    def trial(self) -> Iterator[None]:
        """The changes in this block are not reported, and are taken back at its end."""
        mark, on_removal, self.on_removal = self.mark(), self.on_removal, None
        yield
        self.undo(mark)
        self.on_removal = on_removal
