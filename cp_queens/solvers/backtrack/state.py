"""Where the search stands: its domains and its counters. It reports each step to a listener."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.propagators.domains import Store


class Listener:
    """Hears each step of a search. Override the steps that you care about."""

    def started(self, state: "State") -> None:
        """The search is about to begin. As after `tried`, inference follows. The state is for reading only."""

    def tried(self, variable: Variable, value: int) -> None:
        """A value was assigned. `removed` may follow, and then `accepted` or `rejected`."""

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


class State(Store):
    def __init__(self, variables: Iterable[Variable], check: Callable[[], object], listener: Listener | None) -> None:
        super().__init__(variables, check)
        self.listener, self.on_removal = listener or Listener(), listener.removed if listener else None
        self.nodes = self.backtracks = 0

    def begin(self) -> None:
        self.nodes = 1  # the root
        self.listener.started(self)

    def visit(self) -> None:
        self.nodes += bool(self.assignment)
        self.listener.accepted()

    def is_complete(self) -> bool:
        return len(self.assignment) == len(self.domains)

    def solution(self) -> dict[Variable, int]:
        self.listener.solved()
        return self.assignment

    def try_value(self, variable: Variable, value: int) -> None:
        self.assign(variable, value)
        self.listener.tried(variable, value)

    def reject(self, constraint: Expression) -> None:
        self.listener.rejected(constraint)

    def go_back(self, variable: Variable) -> None:
        self.backtracks += bool(self.assignment)
        self.listener.exhausted(variable)

    @contextmanager
    def trial(self) -> Iterator[None]:
        """The changes in this block are not reported, and are taken back at its end."""
        mark, on_removal, self.on_removal = self.mark(), self.on_removal, None
        yield
        self.undo(mark)
        self.on_removal = on_removal
