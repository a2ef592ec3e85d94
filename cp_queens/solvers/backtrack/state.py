"""Where the search stands: its domains and its counters. It reports each step to a listener."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.propagators.store import Store
from cp_queens.solvers.backtrack.listener import Listener

Choice = int | range
"""A value for a variable, or a part of its domain."""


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
