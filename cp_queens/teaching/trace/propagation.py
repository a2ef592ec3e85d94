"""`propagate`: what inference alone makes of a model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Literal, cast

from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Expression, Variable, as_number
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.solution import nest
from cp_queens.modelling.squares import Position
from cp_queens.questions.session import require_model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.backtrack.inference import Inference
from cp_queens.solvers.backtrack.listener import Listener
from cp_queens.solvers.backtrack.solver import Backtrack
from cp_queens.solvers.limits import value_count
from cp_queens.teaching.trace.open_squares import SquareFinder
from cp_queens.teaching.trace.revisions import MAX_VALUES, Reviser
from cp_queens.teaching.trace.steps import Revision
from cp_queens.teaching.trace.wording import Wording

MAX_REVISIONS = 5_000_000
"""With the names in their queues."""


@displayed
class Revisions(tuple[Revision, ...]):
    """`str` gives one line for each."""

    def __str__(self) -> str:
        width = len(str(len(self)))
        return "\n".join(f"{number:>{width}} {each}" for number, each in enumerate(self, 1)) or "Nothing is revised."


@displayed
class Domains(Mapping[Any, Any]):
    """Maps each declared name, or a variable, to the values or labels left, as a tuple for each variable."""

    def __init__(
        self,
        model: Model,
        inference: str,
        left: Mapping[Variable, tuple[int, ...]],
        conflict: str | None,
        revisions: Callable[[], Revisions] = Revisions,
    ) -> None:
        self.model, self.inference, self._left, self._revisions = model, inference, left, revisions
        self.conflict = conflict
        """The constraint at which inference failed, if it did. The domains are then as it left them."""

    @property
    def consistent(self) -> bool:
        """False proves that there is no solution. True proves nothing."""
        return self.conflict is None

    @cached_property
    def steps(self) -> Revisions:
        """Each revision in turn. Noting them is slow, so the inference runs again when they are first asked for."""
        return self._revisions()

    def position(self) -> Position:
        """The board, with the pieces that are certain, and with the squares that are ruled out as blocked."""
        states = SquareFinder(self.model.board).whole(self._left)
        return replace(self.model.position(), pieces=states.certain, blocked=states.closed)

    def numbers(self, variable: Variable) -> tuple[int, ...]:
        """The values left, as solvers number them."""
        return self._left[cast(Variable, as_number(variable))]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Variable):
            return tuple(key.labels[value] for value in self.numbers(key)) if key.labels else self._left[key]
        declaration = self.model.declarations[key]
        values = [self[declaration.variable(i)] for i in range(declaration.size)]
        return nest(values, declaration.shape) if declaration.shape else values[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self.model.declarations)

    def __len__(self) -> int:
        return len(self.model.declarations)

    def __repr__(self) -> str:
        parts = [f"{name}={shorten(str(spelled(self[name])), 400)}" for name in self]
        return f"Domains({', '.join(parts if self.consistent else [*parts, f'conflict={self.conflict!r}'])})"


class _Conflict(Listener):
    givens_first = True
    constraint: Expression | None = None

    def rejected(self, constraint: Expression) -> None:
        self.constraint = constraint


def propagate(
    model: Model,
    *,
    inference: Inference = "arc",
    alldifferent: Literal["pairs", "matching"] = "pairs",
    time_limit: float | None = None,
) -> Domains:
    """The domains that are left before any search. Raises `TimeoutError` at the time limit.

    A variable that its own domain or unary constraints fix, such as a placed queen, counts as assigned.
    """
    solver = Backtrack(inference=inference, values="input", alldifferent=alldifferent)
    deadline, conflict = Deadline(time_limit), _Conflict()
    solver.admit(require_model(model))
    search = solver.prepare(model.without_objective(), deadline, conflict)
    search.network.start()
    left = {x: tuple(sorted(values)) for x, values in search.state.domains.items()}
    blamed = None if conflict.constraint is None else Wording(model).describe(conflict.constraint)
    model = model.copy()
    return Domains(model, inference, left, blamed, partial(_revisions, model, solver, time_limit))


def _revisions(model: Model, solver: Backtrack, time_limit: float | None) -> Revisions:
    if (size := value_count(model)) > MAX_VALUES:
        raise LimitError(f"steps follow at most {MAX_VALUES:,} values, and these domains hold {size:,}")
    reviser = Reviser(model, Wording(model), solver.schedule(model).repeats, MAX_REVISIONS)
    solver.prepare(model.without_objective(), Deadline(time_limit), reviser).network.start()
    reviser.close()
    if reviser.room < 0:
        raise LimitError(f"the revisions and their queues pass the limit of {MAX_REVISIONS:,} entries")
    return Revisions(reviser.revisions)
